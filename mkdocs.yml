site_name: Interfaze for LangChain, LlamaIndex and Python
exclude_docs: /tooling/
hooks:
  - docs/tooling/pages.py
  - docs/tooling/check.py
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # The site asks no other host for anything.
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight, toc.follow]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search:
      separator: '[\s\-.,()=]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [libs/core/src, libs/langchain-interfaze/src, libs/llama-index-interfaze/src]
          options:
            extensions: [docs/tooling/arguments.py]
            preload_modules: [interfaze_core]
            inherited_members: true
            members_order: source
            separate_signature: true
            show_if_no_docstring: true
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Start:
      - Overview: index.md
      - install.md
      - quickstart/langchain.md
      - quickstart/llamaindex.md
      - moving-over.md
  - Recipes:
      - recipes/a-cited-answer.md
      - recipes/invoices-to-a-spreadsheet.md
      - recipes/claims-intake.md
      - recipes/keep-an-index-true.md
      - recipes/self-hosting.md
  - Guides:
      - Chat: [langchain.md, llamaindex.md, client.md, media.md]
      - Documents: [documents.md, page-text.md, file-types.md, large-runs.md]
      - Fields and boxes: [extraction.md, review.md, evidence.md, citations.md]
      - Agents: [middleware.md, guards.md, tools.md]
      - Running it: [settings.md, errors.md, cost.md, testing.md, performance.md]
  - Reference:  # docs/tooling/pages.py adds a page for each module.
      - reference.md
  - Internals:
      - development.md
      - internals/requests.md
      - internals/replies.md
      - internals/service.md
