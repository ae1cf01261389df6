version: 1
settings:
  lexicon: lexicon-1.json
  on-infeasible: drop
