# As given-links.yaml, on a corpus of 700 sentences.
version: 1
grid:
  objective: [links, logprob]
datasets:
  - name: es awesome
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/es.gold.tsv
    gold: ../../shared/data/opinion-targets/es.gold.tsv
    links: ../../shared/data/opinion-targets/en-es.awesome.links
    first: 700
  - name: es simalign
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/es.gold.tsv
    gold: ../../shared/data/opinion-targets/es.gold.tsv
    links: ../../shared/data/opinion-targets/en-es.simalign.links
    first: 700
  - name: es mgiza
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/es.gold.tsv
    gold: ../../shared/data/opinion-targets/es.gold.tsv
    links: ../../shared/data/opinion-targets/en-es.mgiza.links
    first: 700
  - name: es fast_align
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/es.gold.tsv
    gold: ../../shared/data/opinion-targets/es.gold.tsv
    links: ../../shared/data/opinion-targets/en-es.fast_align.links
    first: 700
  - name: ru awesome
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/ru.gold.tsv
    gold: ../../shared/data/opinion-targets/ru.gold.tsv
    links: ../../shared/data/opinion-targets/en-ru.awesome.links
    first: 700
  - name: ru simalign
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/ru.gold.tsv
    gold: ../../shared/data/opinion-targets/ru.gold.tsv
    links: ../../shared/data/opinion-targets/en-ru.simalign.links
    first: 700
  - name: ru mgiza
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/ru.gold.tsv
    gold: ../../shared/data/opinion-targets/ru.gold.tsv
    links: ../../shared/data/opinion-targets/en-ru.mgiza.links
    first: 700
  - name: ru fast_align
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/ru.gold.tsv
    gold: ../../shared/data/opinion-targets/ru.gold.tsv
    links: ../../shared/data/opinion-targets/en-ru.fast_align.links
    first: 700
