import { ReactWidget } from '@jupyterlab/ui-components';
import * as React from 'react';

import { IContents, IMethod } from './shipped';

export interface IActions {
  openWorkbench(): void;
  openTutorial(file: string): void;
  insertExample(id: string): void;
}

const STYLE = `
.ew-sidebar { height: 100%; overflow: auto; box-sizing: border-box; padding: 10px;
  background: var(--jp-layout-color1); color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1); }
.ew-sidebar summary { cursor: pointer; padding: 4px 0; }
.ew-sidebar > details > summary { margin-top: 8px; font-size: var(--jp-ui-font-size0);
  font-weight: 600; letter-spacing: .05em; text-transform: uppercase; }
.ew-sidebar .item { display: block; width: 100%; padding: 4px 6px 4px 14px; border: 0;
  background: none; color: inherit; font: inherit; text-align: left; cursor: pointer; }
.ew-sidebar .item:hover { background: var(--jp-layout-color2); }
.ew-sidebar small { display: block; color: var(--jp-ui-font-color2); }
.ew-sidebar input, .ew-sidebar .jp-mod-accept { width: 100%; box-sizing: border-box; }
.ew-sidebar input { margin: 4px 0; padding: 5px; color: inherit; background: var(--jp-layout-color0);
  border: 1px solid var(--jp-border-color1); }`;

function matches(method: IMethod, query: string): boolean {
  const text = [method.id, method.name, method.family, method.about].join(' ').toLowerCase();
  return query.split(/\s+/).every(word => text.includes(word));
}

function Sidebar({ contents, actions }: { contents: IContents; actions: IActions }): JSX.Element {
  const [query, setQuery] = React.useState('');
  const found = contents.methods.filter(method => matches(method, query.toLowerCase()));
  const families = [...new Set(found.map(method => method.family))];
  return (
    <div className="ew-sidebar">
      <style>{STYLE}</style>
      <button className="jp-mod-styled jp-mod-accept" onClick={actions.openWorkbench}>
        Open the workbench
      </button>
      <details open>
        <summary>Methods</summary>
        <input
          type="search"
          placeholder={`Search ${contents.methods.length} methods`}
          aria-label="Search the methods"
          value={query}
          onChange={event => setQuery(event.target.value)}
        />
        <small>{found.length ? 'Click one to insert an example.' : 'No method matches.'}</small>
        {families.map(family => (
          <details key={family} open={Boolean(query)}>
            <summary>{family}</summary>
            {found
              .filter(method => method.family === family)
              .map(({ id, name, about }) => (
                <button className="item" key={id} onClick={() => actions.insertExample(id)}>
                  {name}
                  <small>{about}</small>
                </button>
              ))}
          </details>
        ))}
      </details>
      <details open>
        <summary>Tutorials</summary>
        {contents.tutorials.map(({ file, title }) => (
          <button className="item" key={file} onClick={() => actions.openTutorial(file)}>
            {`${parseInt(file)}. ${title}`}
          </button>
        ))}
      </details>
    </div>
  );
}

export function sidebar(contents: IContents, actions: IActions): ReactWidget {
  return ReactWidget.create(<Sidebar contents={contents} actions={actions} />);
}
