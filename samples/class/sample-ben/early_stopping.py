def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    lowest = float("inf")
    bad_epochs = 0
    for i in range(max_epochs):
        train_epoch(weights)
        current = val_loss(weights)
        if current < lowest:
            lowest = current
            best_w = weights  # save the weights
            best_i = i
            bad_epochs = 0
        else:
            bad_epochs = bad_epochs + 1
        if bad_epochs == patience:
            break
    return best_w, best_i, i + 1
