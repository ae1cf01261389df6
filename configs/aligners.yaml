# From the sentences alone, with each aligner. Only the tokens of the gold files are read while
# projecting. Needs the neural extra.
version: 1
settings:
  device: cpu
grid:
  aligner: [statistical, neural]
datasets:
  - name: opinion-es
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/es.gold.tsv
    gold: ../../shared/data/opinion-targets/es.gold.tsv
  - name: opinion-ru
    annotated: ../../shared/data/opinion-targets/en.tsv
    translation: ../../shared/data/opinion-targets/ru.gold.tsv
    gold: ../../shared/data/opinion-targets/ru.gold.tsv
  - name: europarl-es
    annotated: ../../shared/data/europarl-ner/en.conll
    translation: ../../shared/data/europarl-ner/es.gold.conll
    gold: ../../shared/data/europarl-ner/es.gold.conll
  - name: xsid-de
    annotated: ../../shared/data/xsid/en.conll
    translation: ../../shared/data/xsid/de.gold.conll
    gold: ../../shared/data/xsid/de.gold.conll
  - name: xsid-da
    annotated: ../../shared/data/xsid/en.conll
    translation: ../../shared/data/xsid/da.gold.conll
    gold: ../../shared/data/xsid/da.gold.conll
  - name: xsid-tr
    annotated: ../../shared/data/xsid/en.conll
    translation: ../../shared/data/xsid/tr.gold.conll
    gold: ../../shared/data/xsid/tr.gold.conll
  - name: xsid-zh
    annotated: ../../shared/data/xsid/en.conll
    translation: ../../shared/data/xsid/zh.gold.conll
    gold: ../../shared/data/xsid/zh.gold.conll
