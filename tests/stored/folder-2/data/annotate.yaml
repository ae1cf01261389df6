# To repeat the last run: phraseproj annotate --config annotate.yaml -o .
# Add the flags that choose a translator or a tagger. A config never names those.
version: 1
annotate:
  text:
  - ../own.txt
  language: es
settings: {}
# Written by phraseproj-cp. Checksum: 05e29f84f9093014
