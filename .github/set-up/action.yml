name: set-up
description: Python, and the data sets of earlier runs, so that a dead host blocks no change

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      with:
        python-version: "3.11"
    - uses: actions/cache@v6
      with:
        path: ${{ env.RECBOOK_CACHE }}
        # A key is saved only once, and the weekly job fetches more sets than the check.
        key: data-${{ github.job }}-${{ hashFiles('lib/recbook/data/registry.toml') }}
        restore-keys: |
          data-${{ github.job }}-
          data-
