# Runs on a fresh clone, in seconds: the examples, and a few generated sentences.
version: 1
settings:
  time-limit: 2
grid:
  objective: [links, logprob]
  solver: [auto, bfs]
datasets:
  - name: entities
    annotated: ../examples/en.conll
    translation: ../examples/es.gold.conll
    gold: ../examples/es.gold.conll
  - name: generated
    generate: {phrases: [3, 6], noise: 0.3, sentences: 5, seed: 1}
