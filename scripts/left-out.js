// Takes the place of two packages that are imported for features we never use, and would slow every start:
// @azure/storage-blob, for the Foundry SDK's uploads, and undici, for the fetch support of @actions/http-client.
class LeftOut {
  constructor() {
    throw new Error('This is left out of the bundle: see scripts/left-out.js.');
  }
}

export { LeftOut as BlobServiceClient, LeftOut as ContainerClient, LeftOut as ProxyAgent };
