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

/** The address of a file that the wheel installs beside this extension. */
export function shippedUrl(path: string): string {
  const folder = PageConfig.getOption('labextensionsUrl');
  return URLExt.join(PageConfig.getBaseUrl(), folder, 'ensemble-workbench', path);
}

export async function shipped(path: string): Promise<Response> {
  const settings = ServerConnection.makeSettings();
  const response = await ServerConnection.makeRequest(shippedUrl(path), {}, settings);
  if (!response.ok) {
    throw await ServerConnection.ResponseError.create(response);
  }
  return response;
}
