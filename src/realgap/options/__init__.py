"""Options, each declared once: its type, default, help, spelling on the command line and check.

A group is a frozen subclass of `Options`. A verb's options are one more, which inherits the groups that it shares
with other verbs, and stands beside the verb in `workflows`. Its signature, docstring and command are made from that.

| Module     | Holds                                                          |
|------------|----------------------------------------------------------------|
| `declare`  | `Options`, `option` for its fields, and `takes` for a verb     |
| `reading`  | The groups that say how to read a table                        |
| `judging`  | Those that say what is measured, and when it counts as a gap   |
| `amounts`  | How those that pair a metric with a number are read            |
| `planning` | What a plan is asked                                           |
| `training` | The table to train on. Seeds, splits and heads are in `training` |
"""
