title: recbook
author: the recbook contributors
copyright: "2026"
only_build_toc_files: true

# papermill has already executed the notebooks.
execute:
  execute_notebooks: "off"

sphinx:
  config:
    # Jupyter Book's own list adds Thebe, whose script throws an error on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx-mathjax-offline
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: code
    html_context: {default_mode: auto}
    html_title: recbook
    html_static_path: [book/_static]
    html_css_files: [recbook.css, live.css]
    html_js_files:
      - [scrolling.js, {defer: defer}]
      - [search.js, {defer: defer}]
      - [live.js, {defer: defer}]
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    myst_linkify_fuzzy_links: false  # or a name such as Last.fm becomes a link
