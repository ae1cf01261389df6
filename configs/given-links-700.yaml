# As given-links.yaml, on a corpus of 700 sentences.
version: 1
grid:
  objective: [links, logprob]
corpora: ../../shared/data  # or $PHRASEPROJ_CORPORA
published: >
  The CoNLL files and the Pharaoh links are on GitHub, in ikergarcia1996/Easy-Label-Projection.
datasets:
  - name: es awesome
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.awesome.links
    first: 700
  - name: es simalign
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.simalign.links
    first: 700
  - name: es mgiza
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.mgiza.links
    first: 700
  - name: es fast_align
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.fast_align.links
    first: 700
  - name: ru awesome
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.awesome.links
    first: 700
  - name: ru simalign
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.simalign.links
    first: 700
  - name: ru mgiza
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.mgiza.links
    first: 700
  - name: ru fast_align
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.fast_align.links
    first: 700
