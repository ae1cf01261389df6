# Precision against recall as --min-confidence rises, from the sentences alone.
version: 1
grid:
  min-confidence: [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98]
corpora: ../../shared/data  # or $PHRASEPROJ_CORPORA
published: >
  On GitHub, opinion-targets is in ikergarcia1996/Easy-Label-Projection, europarl-ner in
  ixa-ehu/ner-evaluation-corpus-europarl, and xsid in mainlp/xsid. Each file is CoNLL.
datasets:
  - name: opinion-ru
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/ru.gold.tsv
    gold: opinion-targets/ru.gold.tsv
  - name: europarl-es
    annotated: europarl-ner/en.conll
    translation: europarl-ner/es.gold.conll
    gold: europarl-ner/es.gold.conll
  - name: xsid-de
    annotated: xsid/en.conll
    translation: xsid/de.gold.conll
    gold: xsid/de.gold.conll
  - name: xsid-zh
    annotated: xsid/en.conll
    translation: xsid/zh.gold.conll
    gold: xsid/zh.gold.conll
