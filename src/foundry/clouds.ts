export const CLOUDS = {
  public: {
    authorityHost: 'https://login.microsoftonline.com',
    audience: 'api://AzureADTokenExchange',
    scope: 'https://ai.azure.com/.default',
  },
  usgov: {
    authorityHost: 'https://login.microsoftonline.us',
    audience: 'api://AzureADTokenExchangeUSGov',
    scope: 'https://ai.azure.us/.default',
  },
};

export type CloudName = keyof typeof CLOUDS;
export type Cloud = (typeof CLOUDS)[CloudName];

export function cloudOf(endpoint: URL, named: CloudName | undefined): Cloud {
  return CLOUDS[named ?? (endpoint.hostname.endsWith('.us') ? 'usgov' : 'public')];
}
