name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run

  # What buildah cannot show: the real base image, and both actions as a real runner starts them.
  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Docker action
        uses: ./
        with:
          data-path: test/container/stored-answers.json
          agent-ids: column=before, column=after
          comment: false
      - name: Its files belong to the runner
        run: test -O agent-verdict-results/results.json
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Node action
        uses: ./node
        with:
          data-path: test/container/stored-answers.json
          agent-ids: column=before, column=after
          comment: false
