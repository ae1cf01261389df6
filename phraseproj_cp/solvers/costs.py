"""What work costs, in seconds. `python -m benchmarks.speed.costs` measures each of these.

Time limits are spent in these estimates, so that a run stops at the same point every time. Each is
a few times what was measured, for slower and busier machines.
"""

ALIGN_TOKEN_PAIR = 6e-7
SCORE_TOKEN_PAIR = 4e-8
SCORE_CANDIDATE = 3e-6

SEARCH_STEP = 4e-8  # a comparison of two spans in the compiled search
LIST_CANDIDATE = 4e-6
MATCH_LINK = 1e-6
GREEDY_COMPARISON = 1e-6

BFS_NODE = 1e-5
BFS_ITEM = 1.5e-6  # a phrase, a link or a candidate that a node looks at
BFS_COPY = 5e-8  # a phrase or a link that a child copies

# To build a model, and for CP-SAT to load it, which no limit of its own interrupts.
KEEP_MODEL_LINK = 2e-4
KEEP_MODEL_PAIR = 2e-4
KEEP_MODEL_ROW = 1e-4
PACKING_VARIABLE = 4e-5
PACKING_TERM = 2e-6
