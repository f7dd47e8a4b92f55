import { PageConfig, URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';

export interface IMethod {
  id: string;
  name: string;
  family: string;
  about: string;
  code: string;
}

export interface IContents {
  tutorials: { file: string; title: string }[];
  methods: IMethod[];
}

/** A JSON file that the wheel installs beside this extension. */
export async function shipped<T = unknown>(path: string): Promise<T> {
  const settings = ServerConnection.makeSettings();
  const folder = PageConfig.getOption('labextensionsUrl');
  const url = URLExt.join(settings.baseUrl, folder, 'ensemble-workbench', path);
  const response = await ServerConnection.makeRequest(url, {}, settings);
  if (!response.ok) {
    throw await ServerConnection.ResponseError.create(response);
  }
  return response.json();
}
