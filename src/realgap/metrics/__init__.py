"""What can be measured. All that is known of a metric stands in its one definition."""

from realgap.metrics.classification import DEFAULT_METRICS, METRICS
from realgap.metrics.metric import Metric
from realgap.metrics.names import ANY_METRIC, CATALOGUES
from realgap.metrics.scales import Scale

__all__ = ["ANY_METRIC", "CATALOGUES", "DEFAULT_METRICS", "METRICS", "Metric", "Scale"]
