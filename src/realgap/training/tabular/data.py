"""What a training function is given."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd  # type: ignore[import-untyped]
    import polars as pl

    from realgap.data.predictions import Outcome


@dataclass(frozen=True, eq=False)
class Part:
    """The training, validation or test rows of a sweep. ``len(part)`` is their number.

    Attributes
    ----------
    frame : pandas.DataFrame or polars.DataFrame
        The features by name, with their blanks: pandas if the table was, and otherwise Polars.
    matrix : numpy.ndarray of float32, shape (n_rows, n_columns)
        The features as scaled numbers, with categories one-hot and blanks filled with the median and marked. The
        scales, medians and categories are those of the training rows.
    label : numpy.ndarray, shape (n_rows,), or None
        1 for a positive and 0 for a negative, or the row's index into the classes, as int64; or the true number, as
        float64. None for the test rows, which choose nothing.
    weight : numpy.ndarray of float64, shape (n_rows,), or None
        The sampling weights, if the sweep has any.

    See Also
    --------
    TrainingData : The three parts together.

    Examples
    --------
    >>> import polars as pl
    >>> part = Part(pl.DataFrame({"age": [71, 45]}), np.array([[1.0], [-1.0]]), np.array([1, 0]), None)
    >>> part.take(np.flatnonzero(part.label)).frame["age"].to_list()
    [71]
    """

    frame: "pl.DataFrame | pd.DataFrame"
    matrix: NDArray[np.floating]
    label: NDArray[Any] | None
    weight: NDArray[np.float64] | None

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, rows: NDArray[np.intp]) -> "Part":
        """A copy of some rows, such as a mini-batch.

        Parameters
        ----------
        rows : numpy.ndarray of int
            Their positions, in the order wanted. One may come more than once.

        Returns
        -------
        Part
        """
        import narwhals as nw

        frame = nw.from_native(self.frame, eager_only=True)[rows].to_native() if self.frame.shape[1] else self.frame
        label = None if self.label is None else self.label[rows]
        return Part(frame, self.matrix[rows], label, None if self.weight is None else self.weight[rows])


@dataclass(frozen=True, eq=False)
class TrainingData:
    """What `sweep` passes to a function ``(shuffle_seed, init_seed, data)``. Each call gets a copy of its own.

    Attributes
    ----------
    train : Part
        The rows to learn from, in the order that the shuffle seed gives them.
    validation : Part
        The rows on which to stop early, and on which the sweep chooses the threshold. With ``validation_share=0``
        there are none.
    test : Part
        The rows that are audited. They come without their labels.
    cores : int
        How many cores this training may fill.
    remarks : dict
        Empty at first. What the function leaves here is kept with its scores, and must be plain data that JSON holds.
    outcome : {"binary", "multiclass", "continuous"}
        What is to be predicted. For each row, the function returns a score; a score for each of the `classes`, or
        else the index of the predicted one; or a forecast.
    classes : tuple of str
        The names of the classes, if the outcome is multiclass.

    See Also
    --------
    sweep : Calls the function once for each pair of seeds.

    Examples
    --------
    A training function returns the validation scores and the test scores:

    >>> def train(shuffle_seed: int, init_seed: int, data: TrainingData):
    ...     from sklearn.linear_model import SGDClassifier
    ...
    ...     model = SGDClassifier(random_state=init_seed).fit(data.train.matrix, data.train.label)
    ...     data.remarks["epochs"] = model.n_iter_
    ...     return model.decision_function(data.validation.matrix), model.decision_function(data.test.matrix)
    """

    train: Part
    validation: Part
    test: Part
    cores: int = 1
    remarks: dict[str, Any] = field(default_factory=dict)
    outcome: "Outcome" = "binary"
    classes: tuple[str, ...] = ()
