name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false

      # Checked before the image is pushed, so that a released version's image tag is never replaced.
      - name: Name the release
        id: name
        run: |
          version=$(jq -r .version package.json)
          if [[ -n $(git tag --list "v$version") ]]; then
            echo "::error::v$version is already released. Raise the version in package.json."
            exit 1
          fi
          echo "version=$version" >>"$GITHUB_OUTPUT"
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

      # Packing builds dist. No package's install script runs in a job that can push.
      - run: npm ci --ignore-scripts && npm pack

      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v7
        id: image
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.name.outputs.image }}:${{ steps.name.outputs.version }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ steps.name.outputs.version }}

      - name: Run the image with no sign-in, as users' jobs will
        env:
          IMAGE: ${{ steps.name.outputs.image }}@${{ steps.image.outputs.digest }}
        run: |
          docker logout ghcr.io
          docker run --rm "$IMAGE" demo

      - name: Tag and publish
        env:
          GH_TOKEN: ${{ github.token }}
          IMAGE: ${{ steps.name.outputs.image }}@${{ steps.image.outputs.digest }}
          VERSION: ${{ steps.name.outputs.version }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          node scripts/release.js "$IMAGE"
          if [[ $VERSION == *-* ]]; then
            git push origin "refs/tags/v$VERSION"
            gh release create "v$VERSION" ./*.tgz --verify-tag --generate-notes --prerelease
          else
            git push --atomic origin "refs/tags/v$VERSION" "+refs/tags/v${VERSION%%.*}"
            gh release create "v$VERSION" ./*.tgz --verify-tag --generate-notes
          fi
