def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    """Stop once the best epoch is `patience` epochs behind."""
    losses, best, saved = [], 0, None
    while len(losses) < max_epochs and len(losses) - 1 - best < patience:
        train_epoch(weights)
        losses.append(val_loss(weights))
        if saved is None or losses[-1] < losses[best]:
            best, saved = len(losses) - 1, weights.copy()
    return saved, best, len(losses)
