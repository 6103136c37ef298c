from realgap.report.text import visible, wrap

__all__ = ["visible", "wrap"]
