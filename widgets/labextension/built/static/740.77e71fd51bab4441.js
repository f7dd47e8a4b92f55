"use strict";(self.rspackChunkensemble_workbench=self.rspackChunkensemble_workbench||[]).push([[740],{208(e,r,t){var n=t(601),o=t.n(n),a=t(314),i=(t.n(a))()(o());i.push([e.id,`.ew-sidebar { height: 100%; overflow: auto; box-sizing: border-box; padding: 10px;
  background: var(--jp-layout-color1); color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1); }
.ew-sidebar summary { cursor: pointer; padding: 4px 0; }
.ew-sidebar > details > summary { margin-top: 8px; font-size: var(--jp-ui-font-size0);
  font-weight: 600; letter-spacing: .05em; text-transform: uppercase; }
.ew-sidebar .item { display: block; width: 100%; padding: 4px 6px 4px 14px; border: 0;
  background: none; color: inherit; font: inherit; text-align: left; cursor: pointer; }
.ew-sidebar .item:hover { background: var(--jp-layout-color2); }
.ew-sidebar small { display: block; color: var(--jp-ui-font-color2); }
.ew-sidebar input, .ew-sidebar > button { width: 100%; box-sizing: border-box; cursor: pointer; }
.ew-sidebar > button + button.jp-mod-styled { margin-top: 6px; color: inherit;
  background: var(--jp-layout-color2); }
.ew-sidebar input { margin: 4px 0; padding: 5px; color: inherit; background: var(--jp-layout-color0);
  border: 1px solid var(--jp-border-color1); }

.ew-document { background: var(--jp-layout-color0); overflow: auto; }
.ew-document > * { height: 100%; }
.ew-notice { display: flex; flex-direction: column; align-items: center; justify-content: center;
  padding: 0 15%; text-align: center; color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size2); }

.ew-manual { display: flex; flex-direction: column; background: var(--jp-layout-color0); }
.ew-manual nav { flex: none; padding: 4px 12px; border-bottom: 1px solid var(--jp-border-color2); }
.ew-manual nav button { margin-right: 12px; border: 0; background: none; cursor: pointer;
  color: var(--jp-content-link-color); font-size: var(--jp-ui-font-size1); }
.ew-manual nav button:disabled { color: var(--jp-ui-font-color3); cursor: default; }
.ew-manual .jp-RenderedMarkdown { flex: 1; overflow: auto; padding: 16px max(24px, 50% - 430px); }
.ew-manual .jp-RenderedMarkdown table { margin-left: 0; table-layout: auto; }
.ew-manual .jp-RenderedMarkdown :is(td, th):not([align]) { text-align: left; }
.ew-manual .jp-InternalAnchorLink { display: none; }
`,""]),t.d(r,{},{A:i})},314(e){e.exports=function(e){var r=[];return r.toString=function(){return this.map(function(r){var t="",n=void 0!==r[5];return r[4]&&(t+="@supports (".concat(r[4],") {")),r[2]&&(t+="@media ".concat(r[2]," {")),n&&(t+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),t+=e(r),n&&(t+="}"),r[2]&&(t+="}"),r[4]&&(t+="}"),t}).join("")},r.i=function(e,t,n,o,a){"string"==typeof e&&(e=[[null,e,void 0]]);var i={};if(n)for(var c=0;c<this.length;c++){var s=this[c][0];null!=s&&(i[s]=!0)}for(var l=0;l<e.length;l++){var u=[].concat(e[l]);n&&i[u[0]]||(void 0!==a&&(void 0===u[5]||(u[1]="@layer".concat(u[5].length>0?" ".concat(u[5]):""," {").concat(u[1],"}")),u[5]=a),t&&(u[2]&&(u[1]="@media ".concat(u[2]," {").concat(u[1],"}")),u[2]=t),o&&(u[4]?(u[1]="@supports (".concat(u[4],") {").concat(u[1],"}"),u[4]=o):u[4]="".concat(o)),r.push(u))}},r}},601(e){e.exports=function(e){return e[1]}},511(e,r,t){t.r(r);var n=t(72),o=t.n(n),a=t(825),i=t.n(a),c=t(659),s=t.n(c),l=t(56),u=t.n(l),p=t(159),d=t.n(p),f=t(113),v=t.n(f),m=t(208),b={};b.styleTagTransform=v(),b.setAttributes=u(),b.insert=s().bind(null,"head"),b.domAPI=i(),b.insertStyleElement=d(),o()(m.A,b);let h=m.A&&m.A.locals?m.A.locals:void 0;t.d(r,{},{default:h})},72(e){var r=[];function t(e){for(var t=-1,n=0;n<r.length;n++)if(r[n].identifier===e){t=n;break}return t}function n(e,n){for(var o={},a=[],i=0;i<e.length;i++){var c=e[i],s=n.base?c[0]+n.base:c[0],l=o[s]||0,u="".concat(s," ").concat(l);o[s]=l+1;var p=t(u),d={css:c[1],media:c[2],sourceMap:c[3],supports:c[4],layer:c[5]};if(-1!==p)r[p].references++,r[p].updater(d);else{var f=function(e,r){var t=r.domAPI(r);return t.update(e),function(r){r?(r.css!==e.css||r.media!==e.media||r.sourceMap!==e.sourceMap||r.supports!==e.supports||r.layer!==e.layer)&&t.update(e=r):t.remove()}}(d,n);n.byIndex=i,r.splice(i,0,{identifier:u,updater:f,references:1})}a.push(u)}return a}e.exports=function(e,o){var a=n(e=e||[],o=o||{});return function(e){e=e||[];for(var i=0;i<a.length;i++){var c=t(a[i]);r[c].references--}for(var s=n(e,o),l=0;l<a.length;l++){var u=t(a[l]);0===r[u].references&&(r[u].updater(),r.splice(u,1))}a=s}}},659(e){var r={};e.exports=function(e,t){var n=function(e){if(void 0===r[e]){var t=document.querySelector(e);if(window.HTMLIFrameElement&&t instanceof window.HTMLIFrameElement)try{t=t.contentDocument.head}catch(e){t=null}r[e]=t}return r[e]}(e);if(!n)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");n.appendChild(t)}},159(e){e.exports=function(e){var r=document.createElement("style");return e.setAttributes(r,e.attributes),e.insert(r,e.options),r}},56(e,r,t){e.exports=function(e){var r=t.nc;r&&e.setAttribute("nonce",r)}},825(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=e.insertStyleElement(e);return{update:function(t){var n,o,a;n="",t.supports&&(n+="@supports (".concat(t.supports,") {")),t.media&&(n+="@media ".concat(t.media," {")),(o=void 0!==t.layer)&&(n+="@layer".concat(t.layer.length>0?" ".concat(t.layer):""," {")),n+=t.css,o&&(n+="}"),t.media&&(n+="}"),t.supports&&(n+="}"),(a=t.sourceMap)&&"u">typeof btoa&&(n+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(a))))," */")),e.styleTagTransform(n,r,e.options)},remove:function(){var e;null===(e=r).parentNode||e.parentNode.removeChild(e)}}}},113(e){e.exports=function(e,r){if(r.styleSheet)r.styleSheet.cssText=e;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(e))}}}}]);