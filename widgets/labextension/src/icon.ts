import { LabIcon } from '@jupyterlab/ui-components';

export const icon = new LabIcon({
  name: 'ensemble-workbench:icon',
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
    <path d="M4 5 12 18M12 5v13M20 5 12 18" stroke="#999" stroke-width="1.5" fill="none"/>
    <circle cx="4" cy="5" r="3" fill="#E69F00"/><circle cx="12" cy="5" r="3" fill="#009E73"/>
    <circle cx="20" cy="5" r="3" fill="#CC79A7"/><circle cx="12" cy="18" r="4.5" fill="#0072B2"/>
  </svg>`
});
