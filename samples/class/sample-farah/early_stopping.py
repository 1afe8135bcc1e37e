from copy import deepcopy


def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    history = []  # (loss, epoch, weights) of each improvement
    strikes = 0
    for run in range(1, max_epochs + 1):
        train_epoch(weights)
        loss = val_loss(weights)
        if not history or loss < history[-1][0]:
            history.append((loss, run - 1, deepcopy(weights)))
        else:
            strikes += 1
            if strikes >= patience:
                break
    _, epoch, kept = history[-1]
    return kept, epoch, run
