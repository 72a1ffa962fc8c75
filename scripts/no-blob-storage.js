// Takes the place of @azure/storage-blob in the bundle. The Foundry SDK imports it for uploads, which we never make,
// and it is larger than the SDK itself.
class LeftOut {
  constructor() {
    throw new Error('Blob storage is left out of the bundle: see scripts/no-blob-storage.js.');
  }
}

export { LeftOut as BlobServiceClient, LeftOut as ContainerClient };
