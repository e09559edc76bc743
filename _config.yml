title: recbook
author: the recbook contributors
copyright: "2026"
only_build_toc_files: true

# papermill has already executed the notebooks.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [book/references.bib]

launch_buttons:
  binderhub_url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  config:
    html_title: recbook
    html_static_path: [book/_static]
    html_css_files: [recbook.css]
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 2
