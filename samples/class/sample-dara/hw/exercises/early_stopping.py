import math


def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    record, left, done = math.inf, patience, 0
    while left > 0 and done < max_epochs:
        train_epoch(weights)
        left -= 1
        if val_loss(weights) < record:
            record, left = val_loss(weights), patience
            result = (weights, done)
        done += 1
    return (*result, done)
