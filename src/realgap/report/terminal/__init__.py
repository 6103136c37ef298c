from realgap.report.outputs import show

__all__ = ["show"]
