"""One pass over the scores, down to sufficient statistics for each domain.

| Module       | Job                                                                          |
|--------------|------------------------------------------------------------------------------|
| `sufficient` | What is kept                                                                 |
| `layout`     | Which rows are added up together                                             |
| `terms`      | What each row adds, for each kind of terms                                   |
| `passes`     | Taking the seeds in blocks, and the sums of a block in plain NumPy           |
| `kernel`     | The same sums, compiled, for large inputs                                    |
| `domains`    | The passes that the whole set, the groups and their references need          |
| `rest`       | Many groups against the rest without a pass for each, with `rest_kernel`     |
"""
