site_name: sumtoone
site_description: Typed probability contracts for Python
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }
extra_css: [style.css]
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            show_bases: false
            show_labels: false
            show_overloads: false
            show_root_toc_entry: false
            show_source: false
nav:
  - Start: index.md
  - The types: [types.md, worked-example.md]
  - Fit:
      [fitting.md, sparse-penalties.md, inference.md, choosing-a-route.md, multilabel.md, large-data.md]
  - Bring a model: [other-models.md, coming-from.md]
  - Check and repair: [evaluating.md, calibrating.md, plots.md]
  - Act: [deciding.md, serving.md, saving.md, property-testing.md]
  - Look up: [reference.md, errors.md, wire-format.md, performance.md, architecture.md, changelog.md]
