# Precision against recall as --min-confidence rises, from the sentences alone.
version: 1
grid:
  min-confidence: [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98]
datasets:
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
  - name: xsid-zh
    annotated: ../../shared/data/xsid/en.conll
    translation: ../../shared/data/xsid/zh.gold.conll
    gold: ../../shared/data/xsid/zh.gold.conll
