site_name: Multi-Label Lab
# The site also opens straight from a folder.
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/reference_pages.py, docs/course.py]
extra:
  # The lessons in class.html, with spaces between them. All of them take about a minute.
  lessons: !ENV [MLCORE_SITE_LESSONS, ""]

theme:
  name: material
  # Otherwise every reader's browser asks Google for fonts.
  font: false
  features: [navigation.sections, content.code.copy]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }
markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 2 }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            # The functions' own signatures give the types, and **options stands for several.
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }
            filters: ["!^_"]
            inherited_members: [fit, predict, predict_proba, decision_function, explain, save]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Overview: index.md
  - Tutorial:
      - tutorial/tour.md
      - tutorial/python.md
  - How-to guides:
      - how-to/tuning.md
      - how-to/experiments.md
      - how-to/fair-comparison.md
      - how-to/your-data.md
      - how-to/text.md
      - how-to/honest-splits.md
      - how-to/predicting.md
      - how-to/reasons.md
      - how-to/tagging.md
      - how-to/teaching.md
      - how-to/classroom.md
  - Explanations:
      - explanation/lc-rakel.md
      - explanation/mll-bct.md
      - explanation/cf-tree.md
      - explanation/cross-fitted.md
      - explanation/rivals.md
      - explanation/learners.md
      - explanation/best-model.md
      - explanation/statistics.md
  - Reference:
      - reference/python.md
      - reference/interface.md
      - reference/methods.md
      - reference/metrics.md
      - reference/data-formats.md
      - reference/experiment-file.md
      - reference/model-file.md
      - reference/decisions-file.md
  - Measured results:
      - results/claims.md
      - results/mll-bct-variants.md
      - results/best-model.md
      - results/tagging.md
      - results/suspects.md
      - results/agreement.md
      - results/performance.md
  - For contributors:
      - contributing/development.md
      - contributing/architecture.md
      - contributing/add-a-method.md
      - contributing/add-a-metric.md
      - contributing/add-a-file-format.md
