"""Other answers to early_stopping, right and wrong."""

import math  # noqa: F401
from collections import namedtuple

from gradelab import right, wrong

right("nested lists", "weights.copy()", "weights.tolist()")
right("validates twice", "= loss, epoch, 0", "= val_loss(weights), epoch, 0")
right("prints the untrained loss", "best_loss = np.inf", "best_loss = np.inf; print(val_loss(weights))")
right("trains a copy", "best_loss = np.inf", "best_loss, weights = np.inf, weights.copy()")
right("0-d arrays", "best_epoch, epoch + 1", "np.array(best_epoch), np.array(epoch + 1)")
right("restores", "return best_weights,", "weights[:] = best_weights\n    return weights,")


@right("keeps the whole history, and returns a named tuple")
def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    losses, saved = np.full(max_epochs, np.nan), []
    while len(saved) < max_epochs and (not saved or len(saved) - 1 - np.nanargmin(losses) < patience):
        train_epoch(weights)
        losses[len(saved)] = val_loss(weights)
        saved.append(np.array(weights))
    best = np.nanargmin(losses)
    return namedtuple("Result", "weights epoch run")(saved[best], best, len(saved))


wrong("last-weights-or-no-copy", "the last weights", "return best_weights", "return weights")
wrong("last-weights-or-no-copy", "no copy", "weights.copy()", "weights")
wrong("fails-on-other-shapes", "a list of row views", "weights.copy()", "list(weights)")
wrong("fails-on-other-shapes", "flattened", "weights.copy()", "weights.flatten()")
wrong("fails-at-extreme-values", "float32", "weights.copy()", "weights.astype(np.float32)")
wrong(None, "rounded", "weights.copy()", "weights.round(3)")
wrong(
    "fails-at-one-ending",
    "unless stopped",
    "return best_weights",
    "return best_weights if waited >= patience else weights",
)
wrong("counter-not-reset", "never reset", "epoch, 0", "epoch, waited if epoch else 0")
wrong("stops-one-early", "one early", "waited >= patience", "waited and waited >= patience - 1")
wrong("stops-one-late", "one late", "waited >= patience", "waited > patience")
wrong(None, "always 10", "waited >= patience", "waited >= 10")
wrong("fails-when-patience-is-1", "at least 2", "waited >= patience", "waited >= max(patience, 2)")
wrong("fails-on-long-runs", "patience capped", "waited >= patience", "waited >= min(patience, 100)")
wrong("fails-on-spikes", "gives up", ">= patience", ">= patience or 1e6 < loss - best_loss < 1e99")
wrong(
    "best-epoch-is-last",
    "the lowest is never updated",
    "= loss, epoch, 0",
    "= np.inf, epoch, 0",
    also=["trains-to-the-end"],
)
wrong("epoch-not-validated", "the best", "val_loss(weights)", "val_loss(best_weights if epoch else weights)")
wrong(
    "not-compared-with-lowest",
    "the first loss",
    "= loss, epoch, 0",
    "= best_loss if epoch else loss, epoch, 0",
)
wrong("trains-to-the-end", "no break", "break", "pass")
wrong("not-compared-with-lowest", "the previous loss", "waited += 1", "waited += 1; best_loss = loss")
wrong("fails-on-ties", "<=", "loss < best_loss", "loss <= best_loss")
wrong("fails-on-ties", "a tie is free", "waited += 1", "waited += loss != best_loss")
wrong("fails-on-nan", "NaN improves", "loss < best_loss", "not loss >= best_loss")
wrong("fails-on-nan", "NaN stops", "waited >= patience", "waited >= patience or math.isnan(loss)")
wrong("fails-on-infinity", "inf stops", "waited >= patience", "waited >= patience or math.isinf(loss)")
wrong("fails-on-nan", "NaN is lowest", "waited += 1", "waited += 1; best_loss = min(loss, best_loss)")
wrong("best-starts-too-low", "from 0, with nothing else set", "np.inf", "0")
wrong("improvement-missed", "highest wins", "loss < best_loss", "not epoch or loss > best_loss")
wrong("fails-on-huge-losses", "from 1e9", "= np.inf", "= 1e9; best_weights, best_epoch, waited = None, 0, 0")
wrong("fails-on-negative-losses", "absolute loss", "= val_loss(weights)", "= abs(val_loss(weights))")
wrong("fails-on-zero-loss", "0 means unset", "loss < best_loss", "not best_loss or loss < best_loss")
wrong("fails-on-zero-loss", "0 is perfect", "waited >= patience", "waited >= patience or loss == 0")
wrong("fails-on-small-improvements", "a margin", "loss < best_loss", "loss < best_loss - 1e-30")
wrong(
    "untrained-weights-compete",
    "a baseline",
    "= np.inf",
    "= val_loss(weights); best_weights, best_epoch, waited = weights.copy(), 0, 0",
)
wrong(
    "validates-before-training",
    "in the wrong order",
    "train_epoch(weights)\n        loss = val_loss(weights)",
    "loss = val_loss(weights)\n        train_epoch(weights)",
)
wrong("wrong-weights-passed", "uses the result", "train_epoch(weights)", "weights = train_epoch(weights)")
wrong("wrong-weights-passed", "rolls back", "waited += 1", "waited += 1; weights[:] = best_weights")
wrong("max-epochs-wrong", "one more", "range(max_epochs)", "range(max_epochs + 1)")
wrong("epochs-run-wrong", "the last epoch's number", "epoch + 1", "epoch")
wrong("fails-at-one-ending", "assumes an early stop", "epoch + 1", "best_epoch + patience + 1")
wrong("epochs-run-wrong", "the limit", "epoch + 1", "max_epochs")
wrong("trains-twice", "two steps", "train_epoch(weights)", "train_epoch(weights); train_epoch(weights)")
wrong("stops-while-improving", "every epoch counts", "waited >= patience", "epoch + 1 >= patience")
wrong("returns-none", "only after a break", "break\n    return", "return")
wrong("patience-ignored", "no wait", "waited >= patience", "waited")
wrong("max-epochs-wrong", "one fewer", "range(max_epochs)", "range(max(max_epochs - 1, 1))")
wrong("counted-from-one", "from 1", "best_epoch, epoch + 1", "best_epoch + 1, epoch + 1")
wrong("best-epoch-is-last", "the last epoch", "best_epoch, epoch + 1", "epoch, epoch + 1")
wrong("fails-when-epoch-0-is-best", "0 means unset", "best_epoch, epoch +", "best_epoch or epoch, epoch +")
wrong("swapped-results", "count first", "best_epoch, epoch + 1", "epoch + 1, best_epoch")
wrong("default-changed", "5 by default", "patience=10", "patience=5")
wrong("wrong-signature", "no default", "patience=10", "patience")
wrong(
    "state-kept",
    "a global best",
    "    best_loss = np.inf",
    "    global best_loss; best_loss = globals().get('best_loss', np.inf)",
)
