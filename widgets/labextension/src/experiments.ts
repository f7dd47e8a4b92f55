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
  const ranks = await Promise.all(
    experiments.map(({ name, path }) =>
      table ? closeness(contents, path, table) : Number(name === `Workbench${SUFFIX}`)
    )
  );
  if (ranks.some(Boolean)) {
    return experiments[ranks.indexOf(Math.max(...ranks))].path;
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

/** 2 if the table is the experiment's latest file, 1 if it was an earlier one, and else 0. */
async function closeness(contents: Contents.IManager, path: string, table: string): Promise<number> {
  try {
    const file = await contents.get(path, { type: 'file', format: 'text', content: true });
    const { spec } = JSON.parse(file.content);
    return spec.file === table ? 2 : Number(`file ${table}` in spec.remembered);
  } catch {
    return 0; // a damaged experiment is left alone
  }
}
