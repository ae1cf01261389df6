# Exact search against the solver. The Little Prince is left out where its files are missing.
version: 1
settings:
  on-infeasible: drop
  time-limit: 2
  max-nodes: 5000
  workers: 1
grid:
  objective: [links, logprob]
  solver: [auto, cpsat, bfs]
corpora: ../../shared/data  # or $PHRASEPROJ_CORPORA
published: configs/paper.yaml says where The Little Prince comes from, and how to prepare it.
datasets:
  - name: little-prince gdfa
    optional: true
    annotated: little-prince/en.jamr.amr
    translation: little-prince/zh.tok.txt
    links: little-prince/en-zh.gdfa.links
  - name: little-prince union
    optional: true
    annotated: little-prince/en.jamr.amr
    translation: little-prince/zh.tok.txt
    links: little-prince/en-zh.union.links
  - name: generated
    generate:
      phrases: [4, 8, 16, 32, 64]
      noise: [0.05, 0.3, 1.0]
      sentences: 6
      seed: 1
