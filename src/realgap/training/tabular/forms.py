"""The two forms in which a model gets the features: a matrix of numbers, and a dataframe."""

from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from realgap.data.load.cohort import Cohort
from realgap.data.load.features import Features

MOST_CATEGORIES = 50


def as_matrix(features: Features, train: NDArray[np.bool_], *, scale: bool) -> NDArray[Any]:
    """All rows as numbers, by medians, scales and lists of categories learnt from the training rows alone."""
    dtype, blocks = np.float32 if scale else np.float64, []
    if features.numeric:
        numbers = features.frame[features.numeric].to_numpy()
        fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        blocks.append(make_pipeline(fill, StandardScaler() if scale else None).fit(numbers[train]).transform(numbers))
    if features.codes:
        codes = np.column_stack(list(features.codes.values()))
        one_hot = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False, dtype=np.uint8
        )
        blocks.append(one_hot.fit(codes[train]).transform(codes))
    return np.ascontiguousarray(np.hstack(blocks, dtype=dtype))


def as_frame(source: Any, cohort: Cohort, features: Features) -> Any:
    """A pipeline written for the user's own pandas frame gets that frame's columns, dtypes and all."""
    if not nw.dependencies.is_pandas_dataframe(source):
        return features.frame
    if cohort.table.source_rows is not None:  # some rows, such as totals, are no cases
        source = source.iloc[cohort.table.source_rows]
    places = [cohort.table.header.names.index(name) for name in features.frame.columns]
    levels = [name for name in cohort.table.header.index_names if name in features.frame.columns]
    if levels:  # the header lists the index after the columns
        index = cohort.table.read({name: name for name in cohort.table.header.index_names})
        source = source.assign(**{name: column.values.to_numpy() for name, column in index.items()})
    frame = source.iloc[slice(None) if cohort.kept is None else cohort.kept, places]
    return frame.mask(features.frame.select(pl.all().is_null()).to_numpy()) if cohort.missing else frame
