import math
from collections import namedtuple

from gradelab import right, wrong

right(
    "a deep copy",
    old="best_weights = weights.copy()",
    new="import copy; best_weights = copy.deepcopy(weights)",
)
right("nested lists", old="weights.copy()", new="weights.tolist()")
right("validates twice", old="= loss, epoch, 0", new="= val_loss(weights), epoch, 0")
right(
    "prints the untrained loss", old="best_loss = np.inf", new="best_loss = np.inf; print(val_loss(weights))"
)
right("trains a copy", old="best_loss = np.inf", new="best_loss, weights = np.inf, weights.copy()")
right("0-d arrays", old="best_epoch, epoch + 1", new="np.array(best_epoch), np.array(epoch + 1)")
right("restores", old="return best_weights,", new="weights[:] = best_weights\n    return weights,")


@right("keeps the whole history, and returns a named tuple")
def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    losses, saved = np.full(max_epochs, np.nan), []
    while len(saved) < max_epochs and (not saved or len(saved) - 1 - np.nanargmin(losses) < patience):
        train_epoch(weights)
        losses[len(saved)] = val_loss(weights)
        saved.append(np.array(weights))
    best = np.nanargmin(losses)
    return namedtuple("Result", "weights epoch run")(saved[best], best, len(saved))


@right("a helper class that counts down")
class _:
    class Stopper:
        def __init__(self, patience):
            self.patience, self.lowest = patience, None

        def is_done(self, epoch, loss, weights):
            if self.lowest is None or (not math.isnan(loss) and loss < self.lowest):
                self.lowest, self.left, self.best = loss, self.patience, [weights * 1, epoch]
                return False
            self.left -= 1
            return not self.left

    def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
        stopper = Stopper(patience)
        for count in range(1, max_epochs + 1):
            train_epoch(weights)
            if stopper.is_done(count - 1, val_loss(weights), weights):
                break
        return [*stopper.best, count]


wrong("last-weights-or-no-copy", "the last weights", old="return best_weights", new="return weights")
wrong("last-weights-or-no-copy", "no copy", old="weights.copy()", new="weights")
wrong("last-weights-or-no-copy", "a view", old="weights.copy()", new="weights[:]")
wrong("last-weights-or-no-copy", "a list of row views", old="weights.copy()", new="list(weights)")
wrong("weights-not-kept-whole", "flattened", old="weights.copy()", new="weights.flatten()")
wrong("weights-not-kept-whole", "squeezed", old="weights.copy()", new="weights.copy().squeeze()")
wrong("weights-not-kept-whole", "clipped", old="weights.copy()", new="weights.clip(-1e6, 1e6)")
wrong("weights-not-kept-whole", "float32", old="weights.copy()", new="weights.astype(np.float32)")
wrong("best-weights-wrong", "rounded", old="weights.copy()", new="weights.round(3)")
wrong("counter-not-reset", "never reset", old="epoch, 0", new="epoch, waited if epoch else 0")
wrong("counter-not-reset", "wound back by one", old="epoch, 0", new="epoch, epoch and max(waited - 1, 0)")
wrong("stops-one-early", "one early", old="waited >= patience", new="waited and waited >= patience - 1")
wrong("stops-one-late", "one late", old="waited >= patience", new="waited > patience")
wrong("patience-fixed", "always 10", old="waited >= patience", new="waited >= 10")
wrong("patience-wrong", "at least 2", old="waited >= patience", new="waited >= max(patience, 2)")
wrong("patience-wrong", "no patience", old="waited >= patience", new="waited")
wrong("fails-on-long-runs", "patience capped", old="waited >= patience", new="waited >= min(patience, 100)")
wrong("fails-on-long-runs", "epochs capped", old="range(max_epochs)", new="range(min(max_epochs, 100))")
wrong(
    "fails-on-long-runs",
    "remembers 100 losses",
    old="if loss < best_loss:",
    new="seen = [loss, *seen[:100]] if epoch else [loss, np.inf]\n        if loss < np.nanmin(seen[1:]):",
)
wrong(
    "extra-stopping-rule",
    "gives up at a spike",
    old="waited >= patience",
    new="waited >= patience or 1e6 < loss - best_loss < 1e99",
)
wrong("best-epoch-wrong", "the lowest is never updated", old="= loss, epoch, 0", new="= np.inf, epoch, 0")
wrong(
    "epoch-not-validated",
    "validates the best",
    old="val_loss(weights)",
    new="val_loss(best_weights if epoch else weights)",
)
wrong("trains-to-the-end", "no break", old="break", new="pass")
wrong("compared-with-previous", "the previous loss", old="waited += 1", new="waited += 1; best_loss = loss")
wrong("tie-counts-as-improvement", "<=", old="loss < best_loss", new="loss <= best_loss")
wrong("tie-counts-as-improvement", "a tie is free", old="waited += 1", new="waited += loss != best_loss")
wrong("nan-mishandled", "NaN improves", old="loss < best_loss", new="not loss >= best_loss")
wrong("nan-mishandled", "NaN is free", old="waited += 1", new="waited += not math.isnan(loss)")
wrong("nan-mishandled", "NaN stops", old="waited >= patience", new="waited >= patience or math.isnan(loss)")
wrong("nan-mishandled", "inf stops", old="waited >= patience", new="waited >= patience or math.isinf(loss)")
wrong("nan-mishandled", "NaN is 0", old="= val_loss(weights)", new="= np.nan_to_num(val_loss(weights))")
wrong(
    "nan-mishandled", "NaN is lowest", old="waited += 1", new="waited += 1; best_loss = min(loss, best_loss)"
)
wrong("best-starts-too-low", "from 0", old="= np.inf", new="= best_epoch = waited = 0; best_weights = None")
wrong("best-starts-too-low", "from 0, with nothing else set", old="np.inf", new="0")
wrong("improvement-missed", "highest wins", old="loss < best_loss", new="not epoch or loss > best_loss")
wrong(
    "loss-size-assumed",
    "from 1e9",
    old="= np.inf",
    new="= 1e9; best_weights, best_epoch, waited = None, 0, 0",
)
wrong("loss-sign-assumed", "absolute loss", old="= val_loss(weights)", new="= abs(val_loss(weights))")
wrong("loss-sign-assumed", "0 means unset", old="loss < best_loss", new="not best_loss or loss < best_loss")
wrong("loss-sign-assumed", "0 is perfect", old="waited >= patience", new="waited >= patience or loss == 0")
wrong("minimum-improvement", "a margin", old="loss < best_loss", new="loss < best_loss - 1e-30")
wrong("minimum-improvement", "a ratio", old="loss < best_loss", new="loss + 1e-12 * abs(loss) < best_loss")
wrong(
    "validates-before-training",
    "a baseline",
    old="= np.inf",
    new="= val_loss(weights); best_weights, best_epoch, waited = weights.copy(), 0, 0",
)
wrong(
    "validates-before-training",
    "in the wrong order",
    old="train_epoch(weights)\n        loss = val_loss(weights)",
    new="loss = val_loss(weights)\n        train_epoch(weights)",
)
wrong(
    "wrong-weights-passed",
    "uses the result",
    old="train_epoch(weights)",
    new="weights = train_epoch(weights)",
)
wrong("wrong-weights-passed", "rolls back", old="waited += 1", new="waited += 1; weights[:] = best_weights")
wrong("max-epochs-wrong", "one more", old="range(max_epochs)", new="range(max_epochs + 1)")
wrong("max-epochs-wrong", "always 100", old="range(max_epochs)", new="range(100)")
wrong("epochs-run-wrong", "the last epoch's number", old="epoch + 1", new="epoch")
wrong("epochs-run-wrong", "max_epochs", old="epoch + 1", new="max_epochs")
wrong("epochs-run-wrong", "assumes an early stop", old="epoch + 1", new="best_epoch + patience + 1")
wrong("counted-from-one", "from 1", old="best_epoch, epoch + 1", new="best_epoch + 1, epoch + 1")
wrong("best-epoch-wrong", "the last epoch", old="best_epoch, epoch + 1", new="epoch, epoch + 1")
wrong(
    "first-epoch-mishandled",
    "0 means unset",
    old="best_epoch, epoch + 1",
    new="best_epoch or epoch, epoch + 1",
)
wrong("swapped-results", "count first", old="best_epoch, epoch + 1", new="epoch + 1, best_epoch")
wrong("default-changed", "5 by default", old="patience=10", new="patience=5")
wrong("wrong-signature", "no default", old="patience=10", new="patience")
wrong(
    "state-kept",
    "a global best",
    old="    best_loss = np.inf",
    new="    global best_loss; best_loss = globals().get('best_loss', np.inf)",
)
wrong(
    "state-kept",
    "one buffer for each shape",
    old="weights.copy()",
    new="np.positive(weights, out=globals().setdefault(str(weights.shape), weights.copy()))",
)
