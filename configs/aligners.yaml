# From the sentences alone, with each aligner. Only the tokens of the gold files are read while
# projecting. Needs the neural extra.
version: 1
settings:
  device: cpu
grid:
  aligner: [statistical, neural]
corpora: ../../shared/data  # or $PHRASEPROJ_CORPORA
published: >
  On GitHub, opinion-targets is in ikergarcia1996/Easy-Label-Projection, europarl-ner in
  ixa-ehu/ner-evaluation-corpus-europarl, and xsid in mainlp/xsid. Each file is CoNLL.
datasets:
  - name: opinion-es
    annotated: opinion-targets/en.tsv
    translation: opinion-targets/es.gold.tsv
    gold: opinion-targets/es.gold.tsv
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
  - name: xsid-da
    annotated: xsid/en.conll
    translation: xsid/da.gold.conll
    gold: xsid/da.gold.conll
  - name: xsid-tr
    annotated: xsid/en.conll
    translation: xsid/tr.gold.conll
    gold: xsid/tr.gold.conll
  - name: xsid-zh
    annotated: xsid/en.conll
    translation: xsid/zh.gold.conll
    gold: xsid/zh.gold.conll
