# Opinion targets from four aligners' links, beside Easy-Label-Projection on the same links.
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
    reference: {Easy-Label-Projection: 91.5}
  - name: es simalign
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.simalign.links
    reference: {Easy-Label-Projection: 86.7}
  - name: es mgiza
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.mgiza.links
    reference: {Easy-Label-Projection: 77.0}
  - name: es fast_align
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
    links: opinion-targets/en-es.fast_align.links
    reference: {Easy-Label-Projection: 75.0}
  - name: ru awesome
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.awesome.links
    reference: {Easy-Label-Projection: 93.4}
  - name: ru simalign
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.simalign.links
    reference: {Easy-Label-Projection: 87.7}
  - name: ru mgiza
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.mgiza.links
    reference: {Easy-Label-Projection: 72.4}
  - name: ru fast_align
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
    links: opinion-targets/en-ru.fast_align.links
    reference: {Easy-Label-Projection: 76.9}
