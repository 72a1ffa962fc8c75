version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    groups:
      minor-and-patch: { update-types: [minor, patch] }
    ignore:
      # The types follow the oldest Node that is supported.
      - { dependency-name: '@types/node', update-types: ['version-update:semver-major'] }
  - package-ecosystem: docker
    directory: /
    schedule: { interval: weekly }
    ignore:
      # The image stays on the Node version that node/action.yml names.
      - { dependency-name: node, update-types: ['version-update:semver-major'] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
    groups:
      actions: { patterns: ['*'] }
