"""Run folders: what a sweep leaves behind. docs/runs.md describes the format."""
