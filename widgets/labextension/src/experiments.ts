/** Which experiment file belongs to a table. `cli/lab.py` has the same rule for the command. */

import { PathExt } from '@jupyterlab/coreutils';
import { Contents } from '@jupyterlab/services';

import { SUFFIX } from './names';

/** The folder's newest experiment on this table, made if there is none. "" is the bundled data. */
export async function experimentFor(
  contents: Contents.IManager,
  folder: string,
  table = ''
): Promise<string> {
  const listed: Contents.IModel[] = (await contents.get(folder)).content;
  const experiments = listed
    .filter(file => file.type !== 'directory' && file.name.endsWith(SUFFIX))
    .sort((a, b) => b.last_modified.localeCompare(a.last_modified));
  for (const { name, path } of experiments) {
    if (table ? (await tableOf(contents, path)) === table : name === `Workbench${SUFFIX}`) {
      return path;
    }
  }
  const stem = table ? PathExt.basename(table, PathExt.extname(table)) : 'Workbench';
  let name = stem + SUFFIX;
  for (let n = 2; listed.some(file => file.name.toLowerCase() === name.toLowerCase()); n++) {
    name = `${stem}-${n}${SUFFIX}`;
  }
  const spec = table ? { file: table, panel: 'data' } : {};
  const content = JSON.stringify({ ensemble_workbench_experiment: 2, spec });
  return (await contents.save(PathExt.join(folder, name), { type: 'file', format: 'text', content }))
    .path;
}

async function tableOf(contents: Contents.IManager, path: string): Promise<string | null> {
  try {
    const file = await contents.get(path, { type: 'file', format: 'text', content: true });
    const { spec } = JSON.parse(file.content);
    return (spec.data ?? 'file') === 'file' ? spec.file : null;
  } catch {
    return null; // a damaged experiment is left alone
  }
}
