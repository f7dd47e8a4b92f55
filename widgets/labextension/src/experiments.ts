import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';

/** The path of the experiment for a table or a folder. The server makes it if there is none. */
export async function experimentFor(path: string): Promise<string> {
  const settings = ServerConnection.makeSettings();
  const url = URLExt.join(
    settings.baseUrl,
    'ensemble-workbench/experiment',
    URLExt.encodeParts(path)
  );
  const response = await ServerConnection.makeRequest(url, { method: 'POST' }, settings);
  if (!response.ok) {
    throw await ServerConnection.ResponseError.create(response);
  }
  return (await response.json()).path;
}
