# The paper's own job, on The Little Prince: its rule against the defaults, and its search against
# CP-SAT. The first 1,274 sentences are projected, and the other 288 are the test of concept F1.
version: 1
settings:
  time-limit: 2
  max-nodes: 5000
  workers: 1
systems:
  the paper's rule: {objective: links, on-infeasible: skip}
  defaults: {}
grid:
  solver: [auto, cpsat, bfs, paper]
repeats: 3
corpora: ../../shared/data  # or $PHRASEPROJ_CORPORA
published: >
  The AMR Bank publishes The Little Prince 1.6, with its Chinese under ::zh. Align the graphs with
  JAMR's aligner, write the Chinese a sentence to a line with spaces between its words, and make
  Pharaoh links with eflomal and grow-diag-final-and, or with phraseproj align.
datasets:
  - name: little-prince
    annotated: little-prince/en.jamr.amr
    translation: little-prince/zh.tok.txt
    links: little-prince/en-zh.gdfa.links
    first: 1274
    test:
      annotated: little-prince/en.jamr.amr
      translation: little-prince/zh.tok.txt
      skip: 1274
