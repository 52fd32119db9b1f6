"use strict";var nbprof=(()=>{var Ut=Object.defineProperty;var Ze=Object.getOwnPropertyDescriptor;var Qe=Object.getOwnPropertyNames;var ts=Object.prototype.hasOwnProperty;var es=(o,t)=>{for(var e in t)Ut(o,e,{get:t[e],enumerable:!0})},ss=(o,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let i of Qe(t))!ts.call(o,i)&&i!==e&&Ut(o,i,{get:()=>t[i],enumerable:!(s=Ze(t,i))||s.enumerable});return o};var ns=o=>ss(Ut({},"__esModule",{value:!0}),o);var $n={};es($n,{start:()=>vn,widget:()=>Sn});function f(o,t={},...e){let s=document.createElement(o),i=Object.entries(typeof t=="string"?{class:t}:t);for(let[n,r]of i)typeof r=="function"?s.addEventListener(n.slice(2),r):r!==void 0&&r!==""&&s.setAttribute(n,String(r));return M(s,...e)}function M(o,...t){return o.replaceChildren(...t.filter(Boolean)),o}function R(o,t,e,s=""){let i=typeof o=="string"&&o.length===1;return f("button",{type:"button",class:s,...{title:t,"aria-label":i?t:void 0},onclick:e},o)}function z(o,t,e){let s=f("select",{"aria-label":o,onchange:e,onkeydown:le});return M(s,...t.map(i=>f("option",{},i))),{select:s,element:f("label","",o,s)}}function gt(o,t){return f("input",{type:"search",...{placeholder:o,"aria-label":o,spellcheck:"false"},oninput:t,onkeydown:le})}function le(o){let t=o.key.length===1&&"acvxyz".includes(o.key.toLowerCase());o.key==="Escape"||o.key==="Enter"&&o.shiftKey||(t||!(o.ctrlKey||o.metaKey))&&o.stopPropagation()}function T(o){o.preventDefault(),o.stopPropagation()}function D(o){return o.ctrlKey||o.metaKey||o.altKey}function A(o){return o.split(/`([^`]+)`/).map((t,e)=>e%2?f("code","",t):t)}function wt(o){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,o()}))}}var at=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,i)=>{let n=({reply:r,error:a},[l]=[])=>{r===e&&(t.off("msg:custom",n),l?s(Ht(l)):i(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",n),t.send({request:e})})}};function Ht(o){return new Uint8Array(o.buffer,o.byteOffset,o.byteLength)}var K=20,Xt=40,_=class{#t=[];#e=[];#s=f("div",{class:"row head",role:"row"});#n=f("div",{class:"body",role:"rowgroup"});#r="";#o=-1;#i=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#i&&this.#l(),n={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:r=>this.#p(r)};this.element=f("div",n,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#r]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let i=[...this.#s.children].findIndex(n=>n.matches(":focus-within"));M(this.#s,...t.map(is)),this.#s.children[i]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,i=s.clientHeight-this.#s.offsetHeight;this.#a=i>0?void 0:t;let n=t*K;if(!(t<0||i<=0)&&(n<s.scrollTop||n+K>s.scrollTop+i)){let r=n<s.scrollTop?n:n+K-i;s.scrollTop=e?n-K*Math.floor(i/K/2):r,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/K,this.#e.length);return Math.max(Math.floor(t/Xt)-1,0)*Xt}#l(){let t=this.#i=this.#c(),e=t+3*Xt+Math.ceil(this.element.clientHeight/K),s=this.#e.slice(t,e).map((i,n)=>this.#h(i,t+n));M(this.#n,...s.length?s:[f("div","nothing",this.#r)]),this.#n.style.paddingTop=`${t*K}px`,this.#n.style.height=this.#e.length?`${this.#e.length*K}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((n,r)=>{let a={class:this.#t[r].style,role:"gridcell"};return f("div",a,...[n].flat())}),i=n=>{let r=n.target.matches(".twisty");!r&&n.detail===1&&String(getSelection())||(this.#o=e,(r||n.detail===2?t.toggle:t.choose)?.())};return f("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:i},...s)}#p(t){if(t.target!==this.element||D(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],i=s[e],n=Math.floor(this.element.clientHeight/K)-2,r=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(i?.depth??0)-1),a={ArrowDown:()=>this.#d(e+1),ArrowUp:()=>this.#d(e-1),PageDown:()=>this.#d(e+n),PageUp:()=>this.#d(e-n),Home:()=>this.#d(0),End:()=>this.#d(s.length),ArrowRight:()=>i?.open===!1?i.toggle?.():i?.open&&this.#d(e+1),ArrowLeft:()=>i?.open?i.toggle?.():i?.depth&&this.#d(r()),Enter:()=>i?.choose?.()," ":()=>i?.choose?.()};t.key in a&&(T(t),a[t.key]())}#d(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function is({title:o,style:t,meaning:e,sort:s,sorted:i}){return f("div",{class:t,role:"columnheader",title:e,"aria-sort":i},s?f("button",{type:"button",onclick:s},o):o)}var ce=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function L(o,t=0){let[e,s]=o.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(o){if(Number.isNaN(o))return"unknown";for(let[t,e]of ce.slice(0,-1)){let s=o/e;if(s>=.9995)return`${L(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return o>=.5?`${L(o)} ns`:"0"}function U(o,t,e=o){if(!o)return"0";let[s,i]=ce.find(([,r])=>e>=r)??["ns",1],n=Math.ceil(Math.log10(i/Math.max(t,1))-1e-9);return`${L(o/i,Math.max(n,0))} ${s}`}function J(o){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=o/e;if(s>=.9995)return`${L(s,s>=9.95?0:1)} ${t}`}return`${L(o)} B`}function C(o,t){let e=t?o/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function lt(o,t){return`${L(o)} ${t}${o===1?"":"s"}`}function Gt(o){return Number.isInteger(o)&&Math.abs(o)<1e15?L(o):String(Number(o.toPrecision(4)))}function I(o,t,e,s=O){let i=Object.entries(t).filter(([,n])=>n>e/1e3).map(([n,r])=>{let a=`width:${100*r/e}%;background:${o[n]}`;return f("i",{style:a,title:`${n}: ${s(r)}`})});return f("span","meter",...i)}function xt(o){return f("i",{class:"swatch",style:`background:${o}`})}var os=.1,rs=200,as=30,bt=class{#t;#e;#s=new _("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,i=e.root(),n=t.pick&&t.origin!==this?e.findMarked(i):void 0;for(let p=n?.parent;p;p=p.parent)this.#n.set(p.key,!0);let r=i.total[s],a=[],l=[...e.children(i)].reverse(),c=-1;for(let p;p=l.pop();){let d=e.children(p),u=!e.isBottomUp&&p.total[s]>os*r&&a.length<rs,m=this.#n.get(p.key)??u;if(p===n&&(c=a.length),a.push(this.#o(p,r,d.length?m:void 0)),m)for(let g=d.length;g--;)l.push(d[g])}let h=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#r(),a,`There are no such events ${h}.`),n&&this.#s.reveal(c)}#r(){let{isBottomUp:t,countsOnly:e,counted:s,measure:i}=this.#e,n={title:"total",meaning:`The ${i} with all that was called or launched. ~ is estimated.`},r={title:"self",meaning:`The ${i} without the lines that were called`};return[{...t?r:n,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?n:r,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[i,n]=[this.#t,this.#e],{key:r,depth:a,kind:l,name:c,library:h,place:p,total:d}=t;return{cells:()=>{let{measure:w,isBottomUp:k,counted:b}=n,{self:y,total:v}=n.amounts(t),S=w==="calls"||w==="count",N=w==="device"?"device":S?"dispatch":d.mainCause,it=w==="cost"?d.parts:{[N]:d[w]},X=`margin-left:${Math.min(a,as)*10}px`;return[d.text(w),d[w]>=e/200&&e>0&&C(d[w],e),I(i.profile.data.tones,it,e,S?L:O),(k?v:y)?.text(w),(i.profile.data.isForeign?y:d).text(l?"count":b),[f("span",{class:s===void 0?"leaf":"twisty",style:X}),(l||h)&&f("span","tag",l||h),p&&!h&&f("span","muted",`${p.label} `),(c!=="<module>"||!p?.code)&&f(p&&!h?"b":"span","",`${c} `),p&&f("span",h?"muted":"",h?p.label:p.code)]]},depth:a,open:s,toggle:()=>{this.#n.set(r,!s),this.update({})},choose:()=>i.toggle(n.picked(t),this),style:h?"library":"",marked:n.isMarked(t)}}};var et=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((i,n)=>({band:s,depth:n,from:e,to:e+=i}))),this.cachedPaths=new Map}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let i=[];for(;s>=0;s=t.parent[s])i.push(t.step[s]);return i.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function F(o,t){let e=new Map;for(let s of o){let i=t(s);e.get(i)?.push(s)||e.set(i,[s])}return e}var ls="Also show the frames that only pass a call on",kt=class{onChange=()=>{};#t;#e=()=>{this.#o.hidden=!this.#n.checked,this.onChange()};#s=z("from",["top down","bottom up"],this.#e);#n=f("input",{type:"checkbox",onchange:this.#e});#r=f("input",{type:"checkbox",onchange:this.#e});#o=f("label",{hidden:!0,title:ls},this.#r,"wrappers");#i;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:i,strings:n,trees:r}=s.data,a=i.filter((h,p)=>s.sites.kind.includes(p)),l=r.unfolded.steps.library.some(h=>n[h]!=="");this.countsOnly=e,this.#a=z("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=z("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#a.element,this.#c.element],...l?[f("label","",this.#n,"library frames"),this.#o]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#n.checked?this.#r.checked?e:(this.#i?.steps!==e.steps&&(this.#i={...e,parent:e.caller}),this.#i):t}root(){let t=this.#t,{profile:e}=t,{host:s,device:i,count:n,waited:r,uncounted:a}=t.totals.amounts,l=this.#a.select.value,c=u=>l==="all"?!(e.sites.nested[u]&&this.measure==="host"):l===e.kind(u),h=e.sitesWhere(u=>c(u)&&(s[u]||i[u]||n[u]||r[u]||a[u])),p=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:p,depth:-1,step:-1,sites:h,total:t.sum(h)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:i,kinds:n}=e.profile.data,{steps:r}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[d,u]of F(t.sites,m=>a[m].at(c))){if(d===void 0)continue;let[m,g]=[s[r.name[d]],s[r.library[d]]],[x,w]=[n[r.kind[d]]??"",i[r.place[d]]],k=`${t.key}/${m} ${x} ${w?.file}:${w?.line}`,b=e.sum(u);h.push({key:k,parent:t,depth:l,step:d,name:m,library:g,kind:x,place:w,sites:u,total:b})}let{measure:p}=this;return h.sort((d,u)=>u.total[p]-d.total[p]||u.total.count-d.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,i=e.profile.paths(this.#l);if(this.isBottomUp){let a=c=>i[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(a))}}let n=a=>e.profile.data.isForeign||s.kind[a]<0&&(t.library!==""||!s.library[a]),r=t.sites.filter(a=>!i[a].slice(t.depth+1).some(n));return{self:e.sum(r),total:t.total}}isMarked({kind:t,name:e,place:s,sites:i}){let{selection:n,matches:r}=this.#t;return n.name===void 0?this.#t.isPicked(s):t!==""&&e===n.name&&i.some(a=>r?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let i;i=s.pop();){if(this.isMarked(i))return i;let n=this.children(i).filter(({sites:r})=>r.some(a=>e?.[a]));s.push(...n.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:i}){let{profile:n}=this.#t,r=new Set(i.map(l=>n.place(l))),a=r.size===1?[...r][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var yt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new _(e)),this.note=f("div","hint","These tables are of the whole profile, not of the range."),this.element=f("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:i},n)=>{let r=Object.entries(e).map(([l,c],h,p)=>({title:l,meaning:c,style:h===p.length-1?"code":h?"number":"number strong"})),a=s.map((l,c)=>{let h=i[c];if(!h)return{cells:()=>l};let p=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:p}});this.#e[n].show(r,a,"")})}};function he(o){let{tones:t}=o.profile.data,{peaks:e,rows:s,remarks:i}=o.profile.data.efficiency,n=i.map(l=>f("div","hint muted",...A(l)));if(!s.length)return f("section","",...n);let r=(l,c)=>f("tr","",...c.map(h=>f(l,"",h))),a=s.map(({device:l,compute:c,memory:h,share:p,verdict:d,place:u})=>{let m=I(t,{device:Math.min(p,1)},1,()=>C(p,1)),g=R(u.label,u.file,()=>o.toggle({place:u}),"link"),x=f("code",{title:u.code},u.code),w=r("td",[l,c,h,p<0?"":m,d,g,x]);return o.listeners.add(()=>w.classList.toggle("marked",o.isPicked(u))),w});return f("section",{class:"efficiency","aria-label":"Roofline"},f("div","",f("b","","Roofline "),f("span","muted",e)),f("table","",r("th",["device","compute","memory","","bound","line",""]),...a),...n)}var vt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(f("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),i=de(ct(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",i),t.style.setProperty("--paper",cs(t)??(i?"#111":"#fff"));for(let n of this.listeners)n()}};function cs(o){let t=o.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function ct(o){return o[0]==="#"?[1,3,5].map(t=>parseInt(o.slice(t,t+2),16)):(o.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function de([o,t,e]){return(.299*o+.587*t+.114*e)/255}function Mt(o){return de(o)>.5?"#111":"#fff"}var St=20,hs=.001,ds=4e3,$t=class{#t;#e;#s;#n=f("div","boxes");#r=new Map;#o="";#i="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let i=a=>this.#l(a),n={role:"group","aria-label":"Flame graph",tabindex:0},r=()=>s.hide();this.element=f("div",{class:"flame",...n,onkeydown:i,onpointerleave:r},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#r.clear();let i=s;for(let c=s;c;)this.#a(i=c,0,1,s),c=t.children(i).find(({key:h,total:p})=>p[e]&&`${this.#o}/`.startsWith(`${h}/`));let n=[{parent:i,left:0}];for(let{parent:c,left:h}of n)for(let p of t.children(c)){let d=p.total[e]/i.total[e];if(!(d>=hs)||this.#r.size>=ds)break;this.#a(p,h,d,s),n.push({parent:p,left:h}),h+=d}let r=!s.total[e],a=f("div","nothing",`Nothing here has any ${e} to draw.`);M(this.#n,...r?[a]:this.#r.values());let l=Math.max(...[...this.#r.keys()].map(({depth:c})=>c));this.#n.style.height=r?"":`${(l+2)*St}px`}#a(t,e,s,i){let{measure:n,countsOnly:r}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:p,place:d,total:u,sites:m}=t,g=r?"dispatch":u.cost?u.mainCause:"device",x=l.data.tones[p||!t.parent?"step":g],w=a&&!m.some(S=>a[S]),k=h==="compile"?`compile ${c}`:c,b=!d||p?k:`${d.label} ${d.code||c}`,y=`${u.text(n)} \xB7 ${C(u[n],i.total[n])}`,v=f("div",{class:`box ${w?"dim":""} ${t.key===this.#i?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*St}px;background:${x};color:${Mt(ct(x))}`,onclick:S=>this.#c(t,S.detail===2),onpointermove:S=>this.#s.show(S,f("b","",`${h||p} ${c}`),d&&f("code","",`${d.label} ${d.code}`),`${n} ${y}`,f("span","muted","Double-click to zoom"))},s>.015&&f("span","",`${p&&`${p}: `}${b}  ${u.text(n)}`));this.#r.set(t,v)}#c(t,e){this.#i=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(D(t)||t.shiftKey)return;let e=[...this.#r.keys()],s=e.find(({key:h})=>h===this.#i)??e[0],i=e.filter(({depth:h})=>h===s.depth),n={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:i[i.indexOf(s)-1],ArrowRight:i[i.indexOf(s)+1],Enter:s};if(!(t.key in n))return;T(t);let r=n[t.key]??s;this.#c(r,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(r.depth+1)*St,this.element];this.element.scrollTop=Math.min(Math.max(l,a+St-c),a)}};function Vt(o){let t=f("span","chips"),e=(s,i)=>{let n=()=>o.select({...o.selection,...i});return R(f("span","",s),"Clear this (Esc)",n,"chip")};return o.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:i,hasLine:n,selection:r}=o,[a,l]=i??[0,0],c=[r.file?.split(/[\\/]/).at(-1)??"line",r.line],h=`${O(l-a)} from ${U(a,(l-a)/100)}`;M(t,i&&e(h,{start_ns:void 0,end_ns:void 0}),n&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),r.name!==void 0&&e(r.name,{name:void 0}))}),t}function pe(o,t){let e=f("div",{class:"left-out",role:"status"}),s="",i=()=>{let r=`${o.detail} ${o.kernel?.isLinked}`;r!==s&&M(e,...ps(o)),s=r};o.listeners.add(i),i();let n=t?o.profile.data.notes:[];return f("footer","",...n.map(r=>f("div","",...A(r))),e)}function ps(o){let{leftOut:t}=o.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return o.detail==="waiting"&&o.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:o.detail==="done"||!o.kernel?[e]:!o.detail&&o.kernel.isLinked?[e,R("Load the rest","Zooming in does this too",()=>{o.askForDetail()},"link")]:[e,...A('For all of it, run the cell again or use `p.save("report.html")`.')]}function ue({wall:o,counts:t}){return f("header","",f("b","wall",O(o)),f("span","muted",t.join(" \xB7 ")))}function me({wall:o,causes:t,tones:e}){if(!o||!t.length)return"";let s=Object.fromEntries(t.map(({name:n,time:r})=>[n,r])),i=t.map(({name:n,time:r,meaning:a})=>f("span",{title:a,class:r?"":"muted"},xt(e[n]),`${n} ${O(r)} `,r>0&&f("span","muted",C(r,o))));return f("section","split",I(e,s,o),f("div","legend",...i))}function ge(o){let{findings:t,otherFindings:e,verdict:s}=o.profile.data;return f("section",{class:"findings","aria-label":"Findings"},...t.map((i,n)=>fs(o,i,n+1)),e&&f("p","muted",...A(e)),s&&f("p",`verdict ${s.isHealthy?"healthy":""}`,f("b","",`${s.title} `),...A(s.text)))}function fs(o,{title:t,cause:e,fix:s,worth:i,isWaste:n,places:[r,...a]},l){let c=f("details",{class:`finding ${n?"waste":""}`,open:l===1||void 0}),h=p=>{if(p.target.matches(".link"))return;let d=c.open&&o.isPicked(r);c.open&&!d&&p.preventDefault(),o.pick(d?{}:{place:r})};return o.listeners.add(()=>c.classList.toggle("marked",o.isPicked(r))),M(c,f("summary",{onclick:h},f("span","title",`${l}. `,...A(t)),f("span","worth",i),fe(o,r)),f("div","explanation",r.code&&f("div","",f("code","",r.code)),e&&f("div","",...A(e)),s&&f("div","",f("b","","Fix: "),...A(s)),a.length>0&&f("div","muted","See also",...a.map(p=>fe(o,p)))))}function fe(o,t){return R(t.label,t.code||t.file,()=>o.toggle({place:t}),"link")}var we="";var Et=class{controls=[];element=f("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var xe="";var Ot=class{controls=[];element=f("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var be="";var ke="";var At=class{controls=[];element=f("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var ye=`.loops .row > .share {
  width: 48px;
}
.loops .row > .passes {
  width: 84px;
}
.loops .is-loop .strong {
  font-weight: 700;
}
.loops .is-op .meter {
  opacity: 0.5;
}
`;var bs=.1,ks=20,ys={time:"number strong",share:"share","a pass":"number optional"},Tt=class{#t;#e=new _("Loops","treegrid");#s=f("div","hint");#n=new Map;controls=[];element=f("div","loops",this.#e.element,this.#s);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let i=this.#r(s.rows),r=t.pick&&t.origin!==this?i.find(({row:m})=>this.#i(m)):void 0;for(let m=r?.parent;m;m=m.parent)this.#n.set(m.key,!0);let a=[],l=i.filter(({parent:m})=>!m).reverse();for(let m;m=l.pop();)a.push(m),this.#o(m,i[0])&&l.push(...[...m.children].reverse());let c=Object.entries(s.meanings).map(([m,g])=>({title:m,meaning:g,style:ys[m]??`number ${m}`})),h=c.findIndex(({title:m})=>m==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let p=a.map(m=>this.#a(m,this.#o(m,i[0]),h));this.#e.show([...c,{title:"",style:"code"}],p,"There are no loops."),r&&this.#e.reveal(a.indexOf(r));let d=e.range?["Loops are summed over the whole profile, not the range."]:[],u=[...s.remarks,...d];M(this.#s,...u.map(m=>f("div","",...A(m))))}#r(t){let{strings:e,places:s}=this.#t.profile.data,i=[];return t.map(n=>{let r=i[n.depth-1],a=[r?.key,s[n.place]?.label,e[n.detail]].join(),l=r?r.weight*n.share:1,c={row:n,key:a,weight:l,parent:r,children:[]};return r?.children.push(c),i[n.depth]=c})}#o(t,e){let{row:s,parent:i,weight:n,key:r}=t,a=(i?n:s.share)>bs||t===e;return this.#n.get(r)??(s.what==="loop"&&a)}#i(t){let e=this.#t,{strings:s,places:i}=e.profile.data,{name:n}=e.selection;return n!==void 0?t.kernel>0&&s[t.kernel]===n:t.what!=="op"&&e.isPicked(i[t.place])}#a({row:t,key:e,children:s},i,n){let r=this.#t,{strings:a,places:l,tones:c}=r.profile.data,h=l[t.place],p=s.length?i:void 0,d=t.what==="op"&&a[t.kernel]||void 0,u=()=>{let g=A(a[t.text]),x=t.tags.map(v=>f("span","tag",v)),w=h&&f("span","muted",`${h.label} `),k={loop:()=>[f("b","",...g," "),...x,w,h?.code],line:()=>h?[w,h.code]:[f("span","muted","no line")],op:()=>[...g," ",...x,f("span","muted",a[t.detail])],rest:()=>[f("span","muted",...g)]}[t.what](),b=`margin-left:${Math.min(t.depth,ks)*12}px`,y=[a[t.text],a[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,n),I(c,{device:Math.min(t.share,1)},1,v=>C(v,1)),...t.cells.slice(n),[f("span",{class:p===void 0?"leaf":"twisty",style:b}),f("span",{title:y},...k)]]},m=()=>{this.#n.set(e,!i),this.update({})};return{cells:u,style:`is-${t.what}`,depth:t.depth,open:p,toggle:p===void 0?void 0:m,marked:this.#i(t),choose:h||d?()=>r.toggle({place:h,name:d},this):void 0}}};var ve="";var Rt=class{controls=[];element=f("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Me=[be,ye,ke,we,xe,ve],Se=[{name:"Loops",document:"loops",View:Tt},{name:"Layers",document:"layers",View:At},{name:"Buffers",document:"buffers",View:Et},{name:"Compiles",document:"compiles",View:Ot},{name:"Threads",document:"threads",View:Rt}];function $e(o,t){return o.profile.data.panels.map(({title:e,headline:s,chart:i,meanings:n,rows:r,remarks:a})=>{let l=[...Object.entries(n),["line",""],["",""]],c=f("tr","",...l.map(([h,p])=>f("th",{title:p},h)));return f("section",{class:"panel","aria-label":e},f("div","",f("b","",`${e} `),f("span","muted",s)),i.length>0&&f("div","chart",...i.map(h=>Ms(o,t,h))),r.length>0&&f("table","",c,...r.map(h=>Ss(o,h))),...a.map(h=>f("div","hint",...A(h))))})}function Ms(o,t,{height:e,tone:s,label:i,start_ns:n,end_ns:r}){let a=()=>o.range?.[0]===n&&o.range[1]===r,l=`height:${100*e}%;background:${o.profile.data.tones[s]}`,c=f("span",{role:"img","aria-label":i,onclick:()=>o.selectRange(a()?void 0:[n,r]),onpointermove:h=>t.show(h,i),onpointerleave:()=>t.hide()},f("i",{style:l}));return o.listeners.add(()=>c.classList.toggle("marked",a())),c}function Ss(o,{numbers:t,text:e,place:s}){let i=s?.line?R(s.label,s.file,()=>o.toggle({place:s}),"link"):s&&f("span","link muted",s.label),n=f("tr",s?"":"muted",...t.map(r=>f("td","",r)),f("td","",...A(e)),f("td","",i),f("td","",f("code",{title:s?.code},s?.code)));return o.listeners.add(()=>n.classList.toggle("marked",o.isPicked(s??void 0))),n}var $s=15,Es=.01,Lt=class{#t;#e=new _("Source");#s=z("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;element=this.#e.element;controls=[this.#s.element];constructor(t){this.#t=t}update(t){let e=this.#t,{isRange:s}=e.totals,i=this.#o(),n=i.flatMap(({lines:w})=>w),r=({own:w})=>Math.max(w.cost,s?w.device:0),a=n.filter(({total:w})=>!w.isEmpty);a.sort((w,k)=>r(k)-r(w));let l=a.length?r(a[0]):0,{select:c}=this.#s;this.#n&&n.length+i.length>$s&&(c.value="costly lines");let h=c.value==="lines by cost",p=s?[]:e.profile.data.findings.map(({places:w})=>w[0]),d=w=>c.value==="all lines"||Math.max(w.total.cost,r(w))>=Es*e.totals.time||w===a[0]&&r(w)>0||p.some(({file:k,line:b})=>k===w.file&&b===w.row.line)||this.#r(w),u=i.map(({file:w,lines:k})=>({file:w,lines:Os(k,d)})).filter(({lines:w})=>w.length),m=new Map,g=w=>{let k=this.#i(w,l,h);return m.set(w,k),[k,...s?[]:w.row.beneath.map(b=>Ls(b,w))]},x=h?a.flatMap(g):u.flatMap(({file:w,lines:k})=>[Rs(w),...k.flatMap((b,y)=>{let v=y>0&&b.row.line>k[y-1].row.line+1;return g(b).map((S,N)=>v&&!N?Ts(S,"skips"):S)})]);if(this.#e.show(As(s,h),x,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let w=[...a,...n].find(b=>m.get(b)?.marked)??a[0],k=m.get(w);k&&(k.marked||!t.pick)&&this.#e.reveal(x.indexOf(k))}this.#n=!1}#r({file:t,row:e,sites:s}){let i=this.#t;return i.hasLine?i.isPicked({file:t,line:e.line}):s.some(n=>i.matches?.[n])}#o(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,i=e.paths(e.data.trees.folded),n=e.sitesWhere(()=>!0),r=F(n,c=>e.sites.place[c]),a=n.flatMap(c=>{let h=[...i[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(h)].map(p=>({place:p,site:c}))}),l=F(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(p=>{let[d,u]=p.place<0?[]:[r.get(p.place),l.get(p.place)],m=t.sum(u?.map(({site:g})=>g)??[]);return{file:c,row:p,sites:d??[],own:t.sum(d??[]),total:m}})}))}#i(t,e,s){let{file:i,row:n,own:r,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:p}=l.profile.data,d=h[n.place],u=c.isRange&&r.device>r.cost?{device:r.device}:r.parts,m=()=>n.tokens.map(([g,x])=>g?f("span",g,x):x);return{style:a.isEmpty?"idle":r.cost>=c.time/10?"hot":"",marked:this.#r(t),choose:()=>l.toggle({place:{file:i,line:n.line}},this),cells:()=>[r.text("cost"),r.cost>=c.time/200&&C(r.cost,c.time),!r.isEmpty&&I(p,u,e),f("span",a.cost>1.01*r.cost?"":"muted",a.text("cost")),r.text("device"),r.text("calls"),s?d?.label:`${n.line||""}`,f("span",{title:d?.code},...m())]}}};function Os(o,t){let e=[],s=0;for(let i of o.toReversed()){let n=i.row.tokens.map(([,l])=>l).join(""),r=n.search(/\S/);(r>=0&&r<s&&/^\s*\w/.test(n)||t(i))&&(e.push(i),s=r)}return e.reverse()}function As(o,t){return[{...o?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function Ts(o,t){return Object.assign(o,{style:`${o.style} ${t}`})}function Rs(o){let t=Math.max(o.lastIndexOf("/"),o.lastIndexOf("\\"))+1,e=[f("b","",o.slice(t)),f("span","muted",`  ${o.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function Ls({depth:o,name:t,where:e,total:s},i){let n=i.own.text("cost").startsWith("~")?"~":"",r=[`${"  ".repeat(o+1)}\u2514 ${t}`,f("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",n+O(s),"","","",r]}}var Ee=`:host {
  display: block;
  min-width: 0;
  container-type: inline-size;
}
* {
  box-sizing: border-box;
}
[hidden],
.absent,
.findings:empty,
.left-out:empty {
  display: none !important;
}
.report {
  --muted: #666;
  --rule: rgb(128 128 128 / 28%);
  --wash: rgb(128 128 128 / 10%);
  --accent: #1967d2;
  --chosen: rgb(47 128 237 / 18%);
  --mono: var(--jp-code-font-family, Menlo, Consolas, monospace);
  --keyword: #00751f;
  --string: #b3261e;
  --number: #7a3e9d;
  --definition: #1545c4;
  --gutter: 92px;
  --rows: 15;
  --lanes: 250px;
  position: relative;
  padding: 8px 12px;
  border: 1px solid var(--rule);
  border-radius: 6px;
  font-size: 12px;
  line-height: 1.5;
  text-align: left;
  white-space: normal;
  color-scheme: light;
}
.dark {
  --muted: #a3a3a3;
  --accent: #7cb3ff;
  --chosen: rgb(88 160 255 / 24%);
  --keyword: #6fcf7c;
  --string: #f2a08f;
  --number: #cfa6f0;
  --definition: #82b8ff;
  color-scheme: dark;
}
.page {
  --rows: 24;
  --lanes: 45vh;
}
.sentinel {
  position: absolute;
  width: 1px;
  height: 1px;
  transition: color 1ms;
}
:focus-visible {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
.muted,
.status,
.hint,
.nothing,
label,
footer {
  color: var(--muted);
}
code,
.code,
.line,
.place,
.link {
  font-family: var(--mono);
}
code {
  font-size: 0.95em;
}
.findings code {
  padding: 0 3px;
  border-radius: 3px;
  background: var(--wash);
}
.nothing {
  padding: 10px 6px;
}
.hint,
footer {
  font-size: 11px;
}
.hint,
footer > div {
  margin-top: 4px;
}

/* Controls */
button,
select,
input {
  padding: 0 6px;
  border: 1px solid transparent;
  border-radius: 4px;
  background: none;
  font: inherit;
}
button {
  color: inherit;
  cursor: pointer;
}
button:hover {
  background: var(--wash);
}
select,
input[type="search"] {
  height: 22px;
  border-color: var(--rule);
  background: var(--paper);
}
select {
  padding: 0 2px;
}
input[type="search"] {
  width: 130px;
}
input[type="checkbox"] {
  margin: 0;
}
.toolbar,
.controls,
.chips,
label {
  display: flex;
  align-items: center;
  gap: 2px 8px;
  white-space: nowrap;
}
label {
  gap: 4px;
}
.toolbar {
  min-height: 28px;
  margin-top: 4px;
}
.views .toolbar,
.views .controls {
  flex-wrap: wrap;
}
.controls {
  margin-left: auto;
}
.timeline .controls {
  gap: 2px;
}
.chips {
  flex: 1 1 0;
  min-width: 0;
  gap: 4px;
}
.timeline .chips {
  flex: 0 1 auto;
}
.chip {
  display: flex;
  min-width: 36px;
  border-radius: 10px;
  background: var(--chosen);
}
.views .chips:not(:empty) {
  min-width: 120px;
}
.chip::after {
  content: "\xD7";
  margin-left: 5px;
}
.chip span,
.status,
.name,
.box span {
  overflow: hidden;
  text-overflow: ellipsis;
}
.link {
  padding: 0 4px;
  color: var(--accent);
  white-space: nowrap;
}
footer .link {
  font-family: inherit;
}
[role="tab"] {
  padding: 3px 8px;
  border-bottom-width: 2px;
  border-radius: 4px 4px 0 0;
  color: var(--muted);
}
[role="tab"][aria-selected="true"] {
  border-bottom-color: var(--accent);
  color: inherit;
}
.twisty::before,
.fold::before,
summary::before {
  content: "";
  display: inline-block;
  flex: none;
  width: 7px;
  height: 8px;
  margin-right: 5px;
  background: var(--muted);
  clip-path: polygon(10% 0, 100% 50%, 10% 100%);
}
[aria-expanded="true"] .twisty::before,
.fold[aria-expanded="true"]::before,
[open] > summary::before {
  rotate: 90deg;
}

/* The top */
.wall {
  margin-right: 10px;
  font-size: 17px;
}
.meter {
  display: flex;
  height: 10px;
  overflow: hidden;
  border-radius: 2px;
}
.meter i {
  flex: none;
}
.meter i + i {
  border-left: 1px solid var(--paper);
}
.split .meter {
  margin: 10px 0 4px;
}
.legend {
  display: flex;
  flex-wrap: wrap;
  gap: 0 16px;
}
.swatch {
  display: inline-block;
  width: 9px;
  height: 9px;
  margin-right: 5px;
  border-radius: 2px;
}
.findings p {
  margin: 5px 0 0;
}
.healthy::before {
  content: "\u2713 ";
  color: #009e73;
  font-weight: 700;
}
.finding {
  margin-top: 3px;
  border-left: 3px solid #0072b2;
  border-radius: 3px;
  background: rgb(128 128 128 / 7%);
  font-size: 13px;
  overflow-wrap: anywhere;
}
.waste {
  border-left-color: #d55e00;
}
.finding.marked {
  background: var(--chosen);
}
summary {
  display: flex;
  align-items: baseline;
  padding: 3px 4px 3px 8px;
  cursor: pointer;
}
.worth {
  flex: none;
  margin: 0 6px 0 12px;
  font-size: 12px;
}
.title {
  flex: 1;
  font-weight: 600;
}
.finding .link {
  font-size: 12px;
}
.explanation {
  max-width: 130ch;
  padding: 0 8px 6px 20px;
  font-size: 12px;
}
.explanation > * + * {
  margin-top: 2px;
}

/* The roofline, memory and steps */
:is(.efficiency, .panel) {
  margin-top: 10px;
  overflow-x: auto;
}
:is(.efficiency, .panel) table {
  width: 100%;
  border-collapse: collapse;
  font: inherit;
}
:is(.efficiency, .panel) :is(th, td) {
  padding: 1px 6px;
  text-align: left;
  white-space: nowrap;
}
:is(.efficiency, .panel) th {
  border-bottom: 1px solid var(--rule);
  color: var(--muted);
  font-weight: normal;
}
.efficiency :is(th, td):nth-child(-n + 3) {
  text-align: right;
}
:is(.efficiency, .panel) td:last-child {
  width: 100%;
  max-width: 0;
  overflow: hidden;
  text-overflow: ellipsis;
}
.efficiency .meter {
  width: 60px;
}
:is(.efficiency, .panel) .marked {
  background: var(--chosen);
}
.panel :is(th, td):nth-last-child(n + 4) {
  text-align: right;
}
.panel .link.muted {
  color: var(--muted);
}
.chart {
  display: flex;
  height: 44px;
  margin: 4px 0;
  border-bottom: 1px solid var(--rule);
}
.chart span {
  display: flex;
  flex: 1;
  align-items: flex-end;
  padding-right: 1px;
  cursor: pointer;
}
.chart span:hover {
  background: var(--wash);
}
.chart i {
  flex: 1;
  min-height: 1px;
}

/* The timeline */
.fold {
  padding-left: 2px;
  font-weight: 600;
}
.status {
  flex: 1 1 0;
  min-width: 0;
  font-size: 11px;
}
.help {
  padding: 2px 0 6px;
  font-size: 11px;
}
kbd {
  padding: 0 4px;
  border: 1px solid var(--rule);
  border-radius: 3px;
  font: inherit;
}
.frame {
  border: 1px solid var(--rule);
  border-radius: 4px;
  user-select: none;
}
.frame:focus {
  border-color: var(--accent);
}
canvas {
  display: block;
  touch-action: pan-y;
}
.overview {
  width: calc(100% - var(--gutter));
  height: 20px;
  margin-left: var(--gutter);
}
.scroller {
  display: flex;
  align-items: flex-start;
  max-height: var(--lanes);
  overflow: hidden auto;
  border-top: 1px solid var(--rule);
}
.names {
  flex: none;
  width: var(--gutter);
  font-size: 11px;
  white-space: nowrap;
}
.name,
.corner {
  padding: 0 6px;
  line-height: 19px;
}
.name {
  border-top: 1px solid rgb(128 128 128 / 20%);
}
.name.host {
  display: flex;
  align-items: baseline;
  width: 100%;
  padding: 0 0 0 2px;
  border-radius: 0;
  font-weight: 600;
}
.corner {
  position: sticky;
  top: 0;
  height: 18px;
  padding: 0 3px 0 0;
  background: var(--paper);
  color: var(--muted);
  text-align: right;
}
.lanes {
  position: sticky;
  top: 0;
  width: calc(100% - var(--gutter));
  height: 0;
}
.tooltip {
  position: absolute;
  top: 0;
  left: 0;
  z-index: 2;
  max-width: min(480px, 80%);
  padding: 4px 8px;
  border: 1px solid var(--rule);
  border-radius: 4px;
  background: var(--paper);
  box-shadow: 0 2px 8px rgb(0 0 0 / 25%);
  overflow-wrap: anywhere;
  pointer-events: none;
}

/* Tables and trees */
.grid,
.flame {
  max-height: calc(var(--rows) * 20px + 23px);
  overflow: hidden auto;
  overflow-anchor: none;
  border-top: 1px solid var(--rule);
}
.row {
  display: flex;
  align-items: center;
  height: 20px;
  line-height: 20px;
  white-space: pre;
  font-variant-numeric: tabular-nums;
}
.row > div {
  flex: none;
  padding: 0 4px;
}
.row[aria-selected] {
  cursor: pointer;
}
.row[aria-selected]:hover {
  background: var(--wash);
}
.row.row[aria-selected="true"] {
  background: var(--chosen);
  box-shadow: inset 3px 0 var(--accent);
}
:focus-visible > * > .cursor {
  outline: 1px solid var(--accent);
  outline-offset: -1px;
}
.head {
  position: sticky;
  top: 0;
  z-index: 1;
  height: 22px;
  background: var(--paper);
  color: var(--muted);
}
.head > div {
  font-family: inherit;
  font-size: 11px;
}
.head button {
  padding: 0;
}
[aria-sort="descending"] button::after {
  content: " \u2193";
}
[aria-sort="ascending"] button::after {
  content: " \u2191";
}
.row > .number,
.row > .share,
.row > .line {
  text-align: right;
}
.row > .number {
  width: 72px;
}
.row > .short {
  width: 68px;
}
.share {
  width: 42px;
}
.bar {
  width: 88px;
}
.line {
  width: 44px;
}
.row > .code,
.row > .place {
  overflow: hidden;
  text-overflow: ellipsis;
}
.row > .place {
  width: 110px;
}
.row > .code {
  flex: 3 1 0;
  min-width: 0;
  padding-left: 10px;
}
.row > .minor {
  flex-grow: 2;
}
.row > .phase {
  flex: 0 0 88px;
}
.row > .code.place {
  flex-grow: 5;
}
.share,
.line,
.library,
.minor,
.comment {
  color: var(--muted);
}
.hot .strong {
  font-weight: 700;
}
.idle .code {
  opacity: 0.72;
}
.file {
  background: rgb(128 128 128 / 7%);
}
.skips {
  border-top: 1px dashed var(--rule);
}
.code .keyword {
  color: var(--keyword);
}
.code .string {
  color: var(--string);
}
.code .number {
  color: var(--number);
}
.code .definition {
  color: var(--definition);
}
.twisty,
.leaf {
  display: inline-block;
  width: 16px;
  padding-left: 3px;
}
.tag {
  margin-right: 6px;
  padding: 0 4px;
  border-radius: 3px;
  background: rgb(128 128 128 / 16%);
  color: var(--muted);
  font-size: 10px;
}
.boxes {
  position: relative;
  margin-top: 3px;
}
.box {
  position: absolute;
  height: 19px;
  border-right: 1px solid var(--paper);
  border-radius: 2px;
  font: 11px/19px var(--mono);
  white-space: pre;
  cursor: pointer;
}
.box span {
  display: block;
  padding: 0 4px;
}
.box:hover {
  filter: brightness(1.1);
}
.box[aria-pressed="true"] {
  box-shadow: inset 0 0 0 2px currentcolor;
}
.dim {
  opacity: 0.4;
}
@container (max-width: 760px) {
  .optional {
    display: none;
  }
  .bar {
    width: 60px;
  }
}
`;var Yt=.1,Ps=["python","compile","dispatch","transfer"];function Oe({data:o}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:o.sites,time:o.wall,...t}}var Nt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#s=!1;#n=!1;#r=!1;#o=!1;#i;constructor(t,e,s,i){let{amounts:n}=this.#i=e,r=0;for(let a of s){for(let p of Ps)this.parts[p]+=n[p][a];this.parts.host+=n.unsplit[a];let l=e.isRange&&!t.data.isForeign;this.parts[l?"wait":"device"]+=n.waited[a],t.sites.nested[a]?r+=n.host[a]:this.host+=n.host[a];let c=t.kind(a);this.device+=n.device[a],this.calls+=c==="op"?n.count[a]:0,this.count+=n.count[a],this.bytes+=n.bytes[a];let h=i?t.sites.shared[a]:0;this.#t+=n.inferred[a]+h*n.waited[a],this.#e+=n.rough[a]+h*n.device[a],this.#s||=n.unseen[a]>0,this.#n||=n.uncounted[a]>0,this.#r||=n.extrapolated[a]>0,this.#o||=c==="kernel"}this.host||=r,this.cost=Object.values(this.parts).reduce((a,l)=>a+l),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#i,i=this[t],n=t==="count"||t==="bytes",r=n?this.#n:t==="device"&&this.#s;if(!i)return r?"unknown":"";let a={cost:e||this.#t>Yt*i,host:e,device:r||this.#e>Yt*i,calls:!Number.isInteger(i),count:!Number.isInteger(i)||this.#r,bytes:this.#r}[t];return((t==="device"||n&&this.#o)&&s||n&&r?"\u2265":a?"~":"")+(t==="bytes"?J:n||t==="calls"?L:O)(i)}};function Ae(o,{amounts:t,isRough:e},s,i){let[n,r,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let d of s){let u=i==="kernel"?t.runs[d]:t.host[d];a+=u,o.kind(d)===i&&(l+=t.events[d],c+=t.roughRuns[d],t.events[d]?o.sites.shortest[d]<0?n=r=NaN:(n=Math.min(n,o.sites.shortest[d]),r=Math.max(r,o.sites.longest[d])):h+=u)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let p=i==="kernel"?c>Yt*a:e;return[n,r]=[n+h/l,r+h/l],{min:n,mean:a/l,max:r,events:l,isEstimate:p}}var Te={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},_s={op:"name",place:"line",callPlace:"line",kernelPlace:"line"},ht=class{#t;#e;#s;#n=()=>this.update({});#r=gt("Filter",this.#n);#o;#i;#a={title:"",descending:!0};constructor(t,e){let{data:s,sites:i}=t.profile;this.#t=t,this.#e=e,this.#s=new _(e==="ops"?"Ops":"Kernels");let n=s.kinds.filter((c,h)=>i.kind.includes(h)&&!["op","kernel","python"].includes(c)),r=Object.keys(Te[e]).filter(c=>c!=="shape"||s.hasShapes),l=s.isForeign&&n.length&&!i.kind.includes(s.kinds.indexOf("op"))?n:["op",...n];this.#o=z("kind",e==="ops"?l:["kernel"],this.#n),this.#i=z("group by",r,this.#n),this.element=this.#s.element,this.controls=[this.#i.element,this.#r],e==="ops"&&n.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=Te[this.#e][this.#i.select.value],i=this.#c(s),n=this.#l(s,i),r=n.find(({heading:d,value:u})=>u&&d.title===this.#a.title),{value:a=()=>0,heading:l}=r??n[0],c=!r||this.#a.descending;i.sort((d,u)=>Ws(a(d),a(u),c));let h=n.map(({heading:d,value:u})=>{let{title:m}=d;return{...d,sort:u&&(()=>{let w=!d.style.includes("number");this.#a={title:m,descending:d===l?!c:!w},this.update({})}),sorted:d===l?c?"descending":"ascending":void 0}}),p=i.map(d=>({cells:()=>n.map(({cell:u})=>u(d)),marked:d.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#h(s,d),this)}));this.#s.show(h,p,this.#p()),t.pick&&t.origin!==this&&this.#s.reveal(p.findIndex(d=>d.marked))}#c(t){let e=this.#t,{profile:s}=e,{kinds:i}=s.data,n=this.#o.select.value,r=[n,...n==="op"?["kernel"]:[]].map(g=>i.indexOf(g)),{listed:a,send:l,launcher:c,kind:h}=s.sites,p=g=>n==="op"&&l[g]?c[g]:g,d=s.sitesWhere(g=>a[p(g)]&&r.includes(h[p(g)])),u=this.#r.value.toLowerCase().split(/\s+/);return[...F(d,g=>t.map(x=>s.sites[x][p(g)]).join()).values()].map(g=>({sites:g,sum:e.sum(g,t.includes("place")),each:Ae(s,e.totals,g,n),texts:zs(s,t,p(g[0]))})).filter(({sum:g})=>!g.isEmpty).filter(({texts:g})=>u.every(x=>g.join(" ").toLowerCase().includes(x)))}#l(t,e){let{profile:s,totals:i}=this.#t,n=this.#o.select.value,{isForeign:r}=s.data,a=r&&!i.isRange?Fs:{},l=!r&&["span","mark","callback"].includes(n),c=n==="kernel"?"device":i.isRange||l?"host":"cost",h=n==="op"?"calls":"count",p=e.reduce((x,{sum:w})=>Math.max(x,w[c]),0),d=(x,w="number")=>({heading:{title:x,style:w,meaning:Is[x],...a[x]},value:({sum:k})=>k.text(x)==="unknown"?NaN:k[x],cell:({sum:k})=>k.text(x)}),u=x=>({heading:{title:x,style:"number optional",meaning:n==="kernel"?Cs:void 0},value:({each:w})=>w[x],cell:({each:w})=>w.events>0&&(w.isEstimate?"~":"")+O(w[x])}),m=n!=="kernel"&&!i.isRange;return[d(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:x})=>{let w=n==="kernel"?"device":l?n:"";return I(s.data.tones,w?{[w]:x[c]}:x.parts,p)}},c==="cost"&&d("host"),n==="op"&&d("device"),d(h,"number short"),m&&u("min"),u("mean"),m&&u("max"),e.some(({sum:x})=>x.bytes>0)&&n!=="op"&&d("bytes","number optional"),...t.map((x,w)=>!(w>0&&t.length>2&&e.every(({texts:b})=>!b[w]))&&Bs(x,w,t.length>2))].filter(x=>x!==!1)}#h(t,{sites:e}){let{profile:s}=this.#t,i=c=>{let h=e.filter(d=>!s.sites.send[d]||d===e[0]),p=new Set(h.map(d=>s.sites[c][d]));return p.size===1?[...p][0]:-1},{strings:n,places:r}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?r[i("callPlace")]:void 0;return{name:n[i("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:i("name"),l=r[i(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:n[a]??(l?void 0:n[i("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#r.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},Cs="The length of one run on one device. ~ is estimated, as without the tracer's cost.",Is={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},Fs={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function Bs(o,t,e){let i=`code ${e&&["program","scope","phase"].includes(o)?"minor optional":""} ${t&&e?o:""}`;return{heading:{title:_s[o]??o,style:i},value:({texts:n})=>n[t],cell:({texts:n})=>f("span",{title:n[t]},n[t]||(t?"":"(none)"))}}function zs(o,t,e){return t.map(s=>{if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return o.text(s,e);let i=o.data.places[o.sites[s][e]];return i?`${i.label} ${i.code}`:""})}function Ws(o,t,e){if(Number.isNaN(o)||Number.isNaN(t))return+Number.isNaN(o)-+Number.isNaN(t);let s=typeof o=="string"?Ks.compare(o,`${t}`):o-+t;return e?-s:s}var Ks=new Intl.Collator("en",{numeric:!0});var js="no package",Re="all packages";function Le(o){let{strings:t,trees:e}=o.original,n=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!n.length)return;let r=[js,...n,...n.length>1?[Re]:[]],{select:a,element:l}=z("include",r,()=>{o.include(n.filter(c=>[c,Re].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function qt(o,t){if(!t.length)return o;let{sites:e,strings:s}=o,i=o.trees.unfolded,n=i.steps.library.map(u=>t.includes(s[u])?0:u),r={...i,steps:{...i.steps,library:n}},a=new Int32Array(i.parent.length);i.step.forEach((u,m)=>{let g=!n[u]&&i.steps.place[u]>=0;a[m]=g?i.steps.place[u]:a[i.parent[m]]??-1});let l=Int32Array.from(i.ofSite,(u,m)=>a[u]>=0?a[u]:e.place[m]),c=u=>o.kinds[e.kind[u]]==="kernel",h=u=>c(u)&&e.launcher[u]>=0?e.launcher[u]:u,p=new Set(e.kernel.filter((u,m)=>l[u]!==l[m])),d=i.steps.place.filter((u,m)=>n[m]!==i.steps.library[m]);return{...o,sites:{...e,place:l,kernelPlace:l.map((u,m)=>l[e.kernel[m]]),callPlace:l.map((u,m)=>l[h(m)]),shared:Float64Array.from(e.shared,(u,m)=>p.has(e.kernel[m])?1:u)},trees:{folded:Ds(r),unfolded:r},source:Us(o,new Set(d))}}function Ds(o){let{name:t,library:e,place:s}=o.steps,i=F([...t.keys()],a=>`${e[a]} ${t[a]}`),n=new Int32Array(o.parent.length),r=new Int32Array(o.parent.length);return o.step.forEach((a,l)=>{let c=o.step[o.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];n[l]=r[o.parent[l]]??-1,r[l]=h||e[a]&&e[c]?n[l]:l}),{...o,parent:n,step:o.step.map(a=>e[a]&&i.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(o.ofSite,a=>r[a]??-1),steps:{...o.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function Us({source:o,places:t},e){let s=F([...e],a=>t[a].file),i=o.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),n=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},r=[...s].map(([a,l])=>({file:a,rows:l.map(n).sort((c,h)=>c.line-h.line)}));return[...i,...r]}var Hs=12,Xs=80;function Ne(o,t,e){let s=Object.keys(t),i=f("span","controls"),n=f("div",{role:"tabpanel"}),r=f("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),a=s[0],l={},c=b=>{r.hidden=!o.range;try{t[a].update(b)}catch(y){console.error(y),M(n,f("div",{class:"nothing",role:"alert"},`This view failed: ${y}`))}},h=b=>{a=b,d.forEach((y,v)=>{y.ariaSelected=`${s[v]===b}`,y.tabIndex=s[v]===b?0:-1}),M(i,...t[b].controls),M(n,t[b].element),c({pick:o.matches!==void 0})},p=b=>{let y={ArrowLeft:-1,ArrowRight:1}[b.key];if(!y)return;T(b);let v=(s.indexOf(a)+y+s.length)%s.length;h(s[v]),d[v].focus()},d=s.map(b=>f("button",{type:"button",role:"tab",onclick:()=>h(b),onkeydown:p},b)),[u,m]=[0,0],g=()=>{let b=performance.now();c(l),[l,m]=[{},performance.now()-b]},x=wt(g);o.listeners.add(({data:b,range:y,pick:v,origin:S})=>{v&&(l={...l,pick:v,origin:S}),y&&m>Hs?(clearTimeout(u),u=setTimeout(g,Xs)):(b||y||v)&&x()}),h(a);let w=f("span",{role:"tablist"},...d),k=f("div","toolbar",w,e,i,Le(o));return{element:f("section","views",k,n,r),refresh:()=>c({})}}var Jt=5,Gs={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function Pt(o,t){let{profile:e}=o,{site:s,value:i,merged:n,count:r}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.text("name",s[t]);return n[t]?`${L(r[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${i[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function _t(o,t){let{profile:e}=o,{site:s,start:i,length:n,value:r,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${O(n[t])} from ${U(i[t],n[t]/100)}`;if(a[t])return Vs(o,t,h);let[p,d]=[s[t],e.role(t)];if(p<0)return[f("b","",Pt(o,t)),h,Gs[d]];let[u,m,g]=[e.text("name",p),e.place(p),e.kind(p)],x={wait:"waiting in",running:"unfinished work of"}[d]??g,w=["scope","phase",g==="kernel"?"result":"shape"],k=d==="event"&&g==="op"?o.launchedBy(t).length:0,b=i[t]-i[l[t]];return[f("span","",`${x} `,f("b","",u)),h+(r[t]>=0?` \xB7 ${J(r[t])}`:""),m&&f("code","",`${m.label} ${m.code}`),w.map(y=>e.text(y,p)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${lt(k,"kernel")}`,g==="kernel"&&`launched by ${e.text("op",p)}${b>0?`, ${O(b)} earlier`:""}`]}function Vs(o,t,e){let{count:s,length:i,shared:n}=o.profile.bars,[r,a]=o.block(t),l=Array.from({length:a-r},(h,p)=>r+p),c=l.reduce((h,p)=>h+s[p],0);return[f("b","",`${lt(c,"event")}, merged`),e,...l.slice(0,Jt).map(h=>`${Pt(o,h)}: ${O(i[h]-n[h])}`),l.length>Jt&&`and ${l.length-Jt} more`]}function $(o,t,e=0,s=o.length){for(;e<s;){let i=e+s>>>1;o[i]>t?s=i:e=i+1}return e}function H(o,{clientX:t}){let{left:e,width:s}=o.getBoundingClientRect();return(t-e)/s}function Ct(o,t){o.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(H(o,e),e),i=new AbortController,n={signal:i.signal},r=!1,a=l=>{r||=Math.hypot(l.x-e.x,l.y-e.y)>3,r&&s.move(H(o,l),l)};o.setPointerCapture(e.pointerId),o.addEventListener("pointermove",a,n),o.addEventListener("pointerup",l=>r||s.click?.(l),n),o.addEventListener("lostpointercapture",()=>i.abort(),n)}),o.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Ys=4;function Pe({timeline:{hosts:o}}){return new Set(o.length<=Ys?o.keys():[])}function _e({kind:o,track:t}){return o==="events"&&t===0}function Ce(o,t,e,s){let i={type:"button",class:"name host fold",style:`height:${o.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:n=>s(n.shiftKey)};return f("button",i,t.name)}function Ie(o,{top:t,height:e},s){o.tint(.07,[0,t,o.width,e]),o.write(s.detail,4,t+e/2+1,o.width-8,void 0,.65)}var W=18,G=16,Fe=30,It=2,Zt=[0,.16,-.12],dt=class{lanes=[];rows=[];allRows=[];height=W;litBefore;litEvents=0;constructor(t,e=Pe(t.data)){let{bars:s,data:i}=this.profile=t;this.open=e,this.placeLanes();let n=Object.values(i.tones).flatMap(r=>Zt.map(a=>ct(r).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(n,([r,a,l])=>r|a<<8|l<<16),this.inks=n.map(Mt),this.shadeOfSite=Uint8Array.from(t.sites.name,(r,a)=>["op","kernel","span"].includes(t.kind(a))?r%Zt.length:0),this.eventRole=i.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let r=0;r<s.start.length;r++){let a=s.length[r]-(s.merged[r]?s.shared[r]:0);this.busyBefore[r+1]=this.busyBefore[r]+a}}colour(t){let{tone:e,role:s,site:i}=this.profile.bars,n=s[t]===this.eventRole?this.shadeOfSite[i[t]]:0;return e[t]*Zt.length+n}light(t){let{site:e,role:s,count:i}=this.profile.bars,n=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!n))for(let r=0;r<e.length;r++){let a=e[r]<0?0:t[e[r]];n[r+1]=n[r]+a,a&&s[r]===this.eventRole&&(this.litEvents+=i[r])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,i){let{ends:n,bars:r}=this.profile,a=$(n,s,t,e),l=a<e?Math.max(r.start[a]-s,0):1/0,c=a>t?s-n[a-1]:1/0;return t===e||Math.min(l,c)>i?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:i,to:n}=this.rowOf(t);return[$(e,e[t]-.5,i,n),$(e,e[t],t,n)]}nextLit(t,e,s){let{start:i,role:n}=this.profile.bars,r=this.litBefore??[],a=(c,h,p)=>s*(i[c]-h||c-p),l=-1;for(let c=0;c<i.length;c++)r[c+1]===r[c]||n[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,i[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:i}=this.rowOf(t).band;for(let{band:n,from:r,to:a}of this.allRows)if(!(n.kind!=="kernels"||n.host!==i))for(let l=r;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],W];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*It+(s?0:G);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let i=this.lanes[this.lanes.length-1];!s&&(i?.band?.lane!==e.lane||i.band.track!==e.track)&&(i={name:e.lane,top:this.height,height:2*It,band:e},this.lanes.push(i));let n=s&&!_e(e),r={...t,top:i.top+(n?It:i.height-It)};this.allRows.push(r),!n&&(this.rows.push(r),i.height+=G,this.height=i.top+i.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:Fe,counter:t}),this.height+=Fe}};var Be=56<<24|9474192,ze=.4;function We(o,{from:t,to:e},s,i,n,r){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=o,{start:p,length:d,merged:u}=a.bars,m=$(p,i+n*s.length,t,e),g=$(a.ends,i-.5,t,e);for(;g<m;){let x=(p[g]-i)/n,w=d[g]>=n,k=Math.max(w?Math.round(x):Math.floor(x),0),b=g+1;if(w)u[g]&&(b=$(p,p[g],b,m));else for(b=$(p,i+(k+1)*n,b,m);d[b-1]>=n;)b--;let y=l[b]-l[g],v=!c||c[b]>c[g],S=g;c&&v?S=$(c,c[g],g,b+1)-1:w||(S=$(l,l[g]+y/2,g+1,b)-1);let N=c?1:Math.min(y/(w?d[g]:n),1),it=Math.round(255*(ze+(1-ze)*N)),X=v?it<<24|h[o.colour(S)]:Be,V=k+1;if(w){let B=Math.round(x+d[g]/n);if(V=Math.min(B-k>3?B-1:B,s.length),s.fill(X,k,Math.max(V,0)),u[g])for(let ot=k+3;ot<V;ot+=4)s[ot]=0}else(X!==Be||!s[k])&&(s[k]=X);(w||b===g+1)&&r?.(S,k,V,v),g=b}}var Qt="#2f80ed",st=class{element=f("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=f("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:i}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[n,r]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!n||!r?!1:((s.width!==n||s.height!==r)&&Object.assign(s,{width:n,height:r}),i.setTransform(n/this.width,0,0,r/this.height,0,0),i.clearRect(0,0,this.width,this.height),i.font=`11px ${this.theme.font}`,i.textBaseline="middle",i.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,i,n=this.theme.ink,r=1){let a=this.measure(t),l=a<=i?t.length:Math.floor(t.length*i/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:r,fillStyle:n}),this.pen.fillText(a<=i?t:`${t.slice(0,l)}\u2026`,e,s,i),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:i}=this,n=Array.from(t.start,(r,a)=>[Math.max(this.x(r),0),Math.min(this.x(t.end[a]),this.width)]).filter(([r,a])=>a>r);if(!n.length)return n;i.save(),i.beginPath();for(let[r,a]of n)i.rect(r,e,a-r,s);i.clip(),i.beginPath();for(let r=-s;r<this.width;r+=7)i.moveTo(r,e+s),i.lineTo(r+s,e);return Object.assign(i,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),i.restore(),n}bars(t,e,s){let i=[],[{width:n},r]=[this.element,this.#s];if(!e.length)return i;let a=new ImageData(n,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/n],h=this.#e/n,p=Math.round(this.#t/h)*h;return e.forEach((d,u)=>{let m=l.subarray(u*n,(u+1)*n);We(t,d,m,p,h,(g,x,w,k)=>{i.push({bar:g,left:x*c,right:w*c,isLit:k,row:u})})}),(r.width!==n||r.height<e.length)&&Object.assign(r,{width:n,height:e.length}),r.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:d},u)=>{this.pen.drawImage(r,0,u,n,1,0,d,this.width,s)}),i}};var Ft=G-1,qs=90,Js=300;function Ke(o,t,e,{scroll:s,range:i,focus:n}){let{pen:r,width:a,height:l}=o,c=(d,u)=>d+u>s+W&&d<s+l,h=Zs(o,e);r.save(),r.beginPath(),r.rect(0,W,a,l),r.clip(),r.translate(0,-s);for(let d of t.lanes.filter(({top:u,height:m})=>c(u,m)))o.tint(.12,[0,d.top,a,1]),d.counter&&en(o,e,d,d.counter,t.profile.data.tones),d.band?.kind==="kernels"&&Qs(o,t.profile.unknown(d.band),d),d.heads!==void 0&&t.open.has(d.heads)&&Ie(o,d,t.profile.data.timeline.hosts[d.heads]);let p=t.rows.filter(({top:d})=>c(d,G));for(let{bar:d,left:u,right:m,isLit:g,row:x}of o.bars(t,p,Ft)){let{top:w,band:k}=p[x],{length:b,merged:y}=t.profile.bars;if(k.kind==="spans"&&!b[d])tn(o,u,w);else if(m-u>24){let v=g&&!y[d]?t.inks[t.colour(d)]:void 0,S=w+Ft/2+.5;o.write(Pt(t,d),u+3,S,m-u-6,v,g?1:.5)}}return n&&sn(o,t,n),r.restore(),i&&ee(o,i,!0),h}function Zs(o,t){let e=Math.max(t.span*qs/o.width,1),s=10**Math.floor(Math.log10(e)),i=s*([1,2,5].find(r=>r*s>=e)??10),n=t.end/i>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let r=Math.ceil(t.start/i)*i;r<=t.end;r+=i){let a=Math.round(o.x(r)),l=(n?"+":"")+U(r-n,i,t.end-n);o.tint(.08,[a,0,1,o.height]),a+4+o.measure(l)<o.width&&o.write(l,a+4,W/2,o.width,void 0,.65)}return n}function Qs(o,t,{top:e,height:s}){for(let[i,n]of o.hatch(t,e+1,s-1)){let r=n-i>220?"unknown: kernels not traced":"unknown",a=o.measure(r);if(a+12>n-i)continue;let l=(i+n-a)/2;o.pen.clearRect(l-3,e+s/2-6,a+6,13),o.write(r,l,e+s/2+1,a,void 0,.6)}}function tn({pen:o,theme:t},e,s){o.fillStyle=t.ink,o.beginPath(),o.moveTo(e-3.5,s),o.lineTo(e+4.5,s),o.lineTo(e+.5,s+7),o.fill()}var te=new WeakMap;function Bt(o){let[t,e]=te.get(o)??[o.isBytes?0:1/0,-1/0];if(!te.has(o)){for(let s of o.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);te.set(o,[t,e])}return[t,e]}function en({pen:o,width:t},e,{top:s,height:i},n,r){let[a,l]=Bt(n),{time:c,value:h}=n,p=g=>s+4+(i-8)*(l>a?(l-g)/(l-a):.5),[d,u]=[new Path2D,new Path2D],m=$(c,e.start);for(let g=0;g<t;g++){let x=m?h[m-1]:NaN,w=x;for(let y=e.timeAt((g+1)/t);c[m]<=y;m++){let v=h[m];(v<x||Number.isNaN(x))&&(x=v),(v>w||Number.isNaN(w))&&(w=v)}if(Number.isNaN(x))continue;let[k,b]=[w,x].map(y=>p(Math.min(Math.max(y,a),l)));d.rect(g,k-.75,1,b-k+1.5),u.rect(g,b,1,s+i-b)}o.fillStyle=r.transfer,o.fill(d),o.globalAlpha=.15,o.fill(u),o.globalAlpha=1}function sn(o,t,{bar:e,call:s,kernels:i}){let{pen:n}=o,{bars:r,ends:a}=t.profile;t.rows.includes(t.rowOf(i[0]??e))||(i=[]);let l=h=>{let p=o.x(r.start[h]);return{left:p,width:Math.max(o.x(a[h])-p,1),top:t.rowOf(h).top}};n.strokeStyle=n.fillStyle=o.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...i.slice(0,Js)])){let{left:p,width:d,top:u}=l(h);n.lineWidth=h===e?2:.6,n.strokeRect(p,u,d,Ft)}let c=new Map;for(let h of i){let{band:p}=t.rowOf(h),d=c.get(p);(d===void 0||r.start[h]<r.start[d])&&c.set(p,h)}n.lineWidth=1.25;for(let h of c.values()){let[p,d]=[l(s),l(h)],[u,m]=[p.left+Math.min(p.width/2,4),p.top+Ft],[g,x]=[d.left+Math.min(d.width/2,4),d.top-5];n.beginPath(),n.moveTo(u,m),n.bezierCurveTo(u,(m+x)/2+6,g,(m+x)/2-6,g,x),n.stroke(),n.fill(new Path2D(`M${g-3.5} ${x-1}h7l-3.5 7z`))}}function ee(o,[t,e],s){let{width:i,height:n}=o,[r,a]=[o.x(t),o.x(e)];o.tint(.13,[r,0,a-r,n],Qt);for(let d of[r,a-1])o.tint(1,[Math.round(d),0,1,n],Qt);if(!s||a<0||r>i)return;let l=O(e-t),c=o.measure(l)+10,h=(Math.max(r,0)+Math.min(a,i))/2,p=Math.min(Math.max(h-c/2,0),i-c);o.tint(1,[p,1,c,W-3],"#1967d2"),o.write(l,p+5,W/2,c,"#fff")}var pt=5,je=4,zt=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new st(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",i=>{let n=this.#s(H(s,i));s.style.cursor={inside:"grab",outside:"crosshair"}[n]??"ew-resize"}),Ct(s,i=>{let{start:n,end:r,limit:a,span:l}=t,c=this.#s(i),h={start:r,end:n}[c]??i*a;return{move(p){let[d,u]=[Math.min(Math.max(p,0),1)*a,(p-i)*a];c==="inside"?t.show(n+u,r+u):t.show(Math.min(h,d),Math.max(h,d))},click:()=>t.show(i*a-l/2,i*a+l/2)}})}paint(t,e){let[s,i]=[this.#e,this.#t];if(!s.begin(0,i.limit))return;let{width:n,height:r}=s,a=(r-4)/2,l=t.allRows.filter(({band:d})=>d.host<=0),c=[...F(l,({band:d})=>d).values()].flatMap(d=>d.slice(0,je)).filter(({band:d})=>d.kind==="kernels"||d.kind==="events"&&!d.track).slice(0,4*je).map(d=>({...d,top:d.band.kind==="kernels"?2+a:2}));if(c.some(({band:d})=>d.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&ee(s,e,!1),i.isWhole)return;let h=Math.min(s.x(i.start),n-3),p=Math.max(s.x(i.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,r],"#000"),s.tint(.65,[p,0,n-p,r],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,p-h,r-1.5)}#s(t){let{start:e,end:s,limit:i,isWhole:n}=this.#t,[r,a,l]=[t*i,e,s].map(c=>this.#e.x(c));return n||r<a-pt||r>l+pt?"outside":l-a<3*pt?"inside":r<a+pt?"start":r>l-pt?"end":"inside"}};var De=60,nn=16,se={KeyW:(o,t,e)=>o.zoom(Math.exp(-t/250),e),KeyS:(o,t,e)=>o.zoom(Math.exp(t/250),e),KeyA:(o,t)=>o.pan(-t/900),KeyD:(o,t)=>o.pan(t/900)};function Ue(o,t,e,s){let i;t.addEventListener("pointermove",c=>i=H(t,c)),t.addEventListener("pointerleave",()=>i=void 0);let n=c=>{let h=c.deltaMode?nn:1,[p,d]=[c.deltaX*h,c.deltaY*h],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(p)>Math.abs(d))){if(e.isWhole)return;e.pan((p||d)/t.clientWidth)}else if(u||o.matches(":focus")&&!(e.isWhole&&d>0)){let m=u&&Math.abs(d)<40?d/100:d/300;e.zoom(Math.exp(Math.min(Math.max(m,-1),1)),H(t,c))}else return;T(c)};t.addEventListener("wheel",n,{passive:!1});let r=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,p]of r)c<=p||(se[h](e,Math.min(c-p,100),i??s()),r.set(h,c));a=r.size>0,a&&requestAnimationFrame(l)};o.addEventListener("keydown",c=>{if(D(c))return r.clear();c.code in se&&(T(c),!r.has(c.code)&&(r.set(c.code,performance.now()+De),se[c.code](e,De,i??s()),a||l()))}),o.addEventListener("keyup",c=>r.delete(c.code)),o.addEventListener("blur",()=>r.clear())}var Wt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),i=this.timeAt(e)-e*s;this.show(i,i+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var on=3,Kt=class{focus;onFocus=()=>{};redraw=wt(()=>this.#h());#t;#e;#s;#n;#r=f("div","corner");#o=f("div","names");#i=f("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new dt(t.profile),this.view=new Wt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new st(e),this.#n=new zt(this.view,e);let i=this.#s.element,n={role:"application","aria-label":"Timeline",tabindex:0};this.element=f("div",{class:"frame",...n},this.#n.element,this.#i),M(this.#i,this.#o,i),this.#i.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),Ue(this.element,i,this.view,()=>this.#a()),Ct(i,(r,a)=>this.#d(r,a)),i.className="lanes",i.addEventListener("pointermove",r=>this.#f(r)),i.addEventListener("pointerleave",()=>s.hide()),i.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#i)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:n})=>n===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new dt(this.#t.profile,this.scene.open),this.#l();let i=this.scene.rows[e];this.setFocus(t&&s&&i?this.scene.nearest(i,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,i=t>=0&&s[t]>=0,n=i?[t]:t<0?[]:e.launchedBy(t),r=i?s[t]:n.length?t:-1;this.focus=t<0?void 0:{bar:t,call:r,kernels:n},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:i}=this.#i,{top:n}=this.scene.rowOf(t),r=n+G-i;this.#i.scrollTop=Math.min(Math.max(s,r),n-W),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],i=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):i<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",i),place:s.place(i)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[i,n]=s.map(r=>this.times(r)).reduce((r,a)=>[Math.min(r[0],a[0]),Math.max(r[1],a[1])],[1/0,0]);t?e.frame(i,n):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let i=s.heads;if(i!==void 0){let r=this.scene.open.has(i);return Ce(s,t[i],r,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[i],!r),this.#o.querySelectorAll("button")[i]?.focus()})}let n={class:"name",style:`height:${s.height}px`,title:rn(s)};return f("div",n,s.name)});M(this.#o,this.#r,...e)}#h(){let[t,{view:e,scene:s,focus:i},{range:n}]=[this.#s,this,this.#t],{clientHeight:r,scrollTop:a}=this.#i;if(t.element.style.height=`${Math.min(r,s.height)}px`,!t.begin(e.start,e.end))return;let l=Ke(t,s,e,{scroll:a,range:n,focus:i});this.#r.textContent=l?U(l,e.span*10):"",this.#n.paint(s,n),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#p(t){let{view:e,scene:s}=this,{element:i,width:n}=this.#s,r=t.clientY-i.getBoundingClientRect().top,a=r<W?-1:r+this.#i.scrollTop,l=e.timeAt(H(i,t)),c=on*e.span/n,h=s.rows.find(({top:p})=>a>=p&&a<p+G);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:d})=>a>=p&&a<p+d),bar:h?s.nearest(h,l,c):-1}}#d(t,e){let[s,{view:i}]=[this.#t,this],{time:n,isRuler:r,edge:a,bar:l}=this.#p(e);if(this.element.focus({preventScroll:!0}),r||e.shiftKey){let d=a<0?n:s.range?.[1-a]??n;return{move:u=>{let m=i.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(d,m),Math.max(d,m)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:p}]=[i,this.#i];return{move:(d,{clientY:u})=>{i.show(c+(t-d)*h,c+(1+t-d)*h),this.#i.scrollTop=p+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:i,lane:n,bar:r}=this.#p(t),a=s||t.shiftKey,l=r>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=i>=0?"ew-resize":a?"col-resize":l;let c=n?.band&&this.scene.profile.unknown(n.band),h=c&&c.start[$(c.end,e)]<=e,p=n?.counter?$(n.counter.time,e)-1:-1;if(r>=0)this.#e.show(t,..._t(this.scene,r));else if(n?.counter&&p>=0){let{name:d,value:u,time:m,isBytes:g}=n.counter,x=`since ${U(m[p],this.view.span/1e3)}`;this.#e.show(t,f("b","",`${d} = ${(g?J:Gt)(u[p])}`),x)}else n?.band?.kind==="kernels"&&h?this.#e.show(t,f("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function rn({name:o,band:t,counter:e}){return e?.isBytes?`${o}: live arrays, up to ${J(Bt(e)[1])}`:e?`${o}: a counter, from ${Bt(e).map(Gt).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?o:`${o}: gaps are Python`}var an=.004,ln=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],cn={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},hn={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},jt=class{#t;#e;#s=gt("Search events",()=>this.#o());#n=f("span",{class:"status",role:"status"});constructor(t,e,s,i){this.#t=t;let n=this.#e=new Kt(t,e,s),{view:r}=n,a=ln.map(([g,x])=>f("span","",f("kbd","",g),` ${x}`)),l=t.profile.data.isForeign?hn:cn,c=Object.entries(l).map(([g,x])=>f("span","",xt(t.profile.data.tones[g]),x)),h=f("div",{class:"help",hidden:!0},f("div","legend",...a),f("div","legend",...c)),p=R("Timeline","Show or hide the timeline",()=>u(n.element.hidden!==!1),"fold"),d=f("span","controls",this.#s,R("\u2212","Zoom out (S)",()=>r.zoom(2)),R("+","Zoom in (W)",()=>r.zoom(.5)),R("all","Show everything (0)",()=>r.show(0,r.limit)),R("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),u=g=>{p.ariaExpanded=`${g}`,n.element.hidden=d.hidden=this.#n.hidden=!g,h.hidden=!0};u(!0);let m=f("div","toolbar",p,i,this.#n,d);this.element=f("section","timeline",m,h,n.element),n.onFocus=()=>this.#a(),n.element.addEventListener("keydown",g=>this.#l(g)),n.element.addEventListener("focus",()=>this.#a()),n.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",g=>this.#c(g)),t.listeners.add(g=>this.#r(g)),this.#a()}#r({data:t,range:e,pick:s,origin:i}){let[n,r]=[this.#e,this.#t];if(t&&n.reload(),s&&i!==n&&(this.#s.value="",n.setFocus(-1)),(t||s)&&this.#i(),i!==n&&e&&r.range&&n.view.include(...r.range),i!==n&&s&&r.matches){let{scene:a,view:l}=n,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...n.times(h))}n.redraw()}#o(){this.#e.setFocus(-1),this.#i(),this.#t.askForDetail()}#i(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),i=r=>{let l=[t.kind(r),t.text("name",r),t.text("scope",r)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},n=s.length&&Uint8Array.from(t.sites.kind,(r,a)=>i(a));this.#e.scene.light(n||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[i,n]=_t(t,e.bar);M(this.#n,i," \xB7 ",n)}else if(t.litBefore){let i=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";M(this.#n,`${lt(t.litEvents,"event")} highlighted${i}`)}else{let i=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";M(this.#n,`${i} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:i,focus:n}=e;if(t.key==="Escape")T(t),this.#s.value="",this.#i(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!D(t)){T(t);let r=t.shiftKey?-1:1,a=n?e.times(n.bar)[0]:r>0?i.start:i.end,l=s.nextLit(a,n?.bar??-1,r),c=l<0?s.nextLit(-r*(1/0),-1,r):l;if(c<0||!s.litBefore)return;let[h,p]=e.times(c),d=p-h;d&&d<an*i.span&&i.frame(h-8*d,p+8*d),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:i,focus:n}=e,r={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>i.zoom(.5),"=":()=>i.zoom(.5),"-":()=>i.zoom(2),0:()=>i.show(0,i.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(n?e.times(n.bar):[i.start,i.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(n?T(t):Object.keys(s.selection).length||e.element.blur(),n&&s.select({}),e.setFocus(-1)):t.key in r&&!D(t)&&(T(t),r[t.key]())}#h(t,e){let s=this.#e,{scene:i,view:n,focus:r}=s,a=i.rows.filter(({from:c,to:h})=>c<h),l=-1;if(r)if(t){let[{from:c,to:h},[p,d]]=[i.rowOf(r.bar),i.block(r.bar)],u=t>0?d:p-1;l=u>=c&&u<h?i.block(u)[0]:-1}else{let c=a[a.indexOf(i.rowOf(r.bar))+e];l=c?i.nearest(c,s.times(r.bar)[0],1/0):-1}else{let c=a.find(({band:h})=>h.kind==="events")??a[0];l=c?i.nearest(c,n.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var nt=14,Dt=class{element=f("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let i=M(this.element,...s.map(d=>d&&f("div","",d)));i.hidden=!1;let n=i.parentElement.getBoundingClientRect(),[r,a]=[t-n.left,e-n.top],{offsetWidth:l,offsetHeight:c}=i,h=r+nt+l<n.width?r+nt:r-nt-l,p=a+nt+c<n.height?a+nt:a-nt-c;i.style.translate=`${Math.max(h,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var ne=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],He={report:ne,page:ne,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function ie(o,t,e){let s=f("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>dn(u,t)});o.attachShadow({mode:"open"}).append(f("style","",Ee,...Me),s);let[i,n]=[new vt(s),new Dt],{data:r}=t.profile,a=He[e]===ne,l=t.profile.ends.length>0||r.timeline.counters.length>0,c=He[e].filter(u=>a?u==="Devices"?r.deviceTables.length>0:r.isForeign&&u==="Source"?r.source.length>0:r.isForeign&&u==="Kernels"?r.hasKernels:u==="Timeline"?l:r.source.length>0||l:!0),h=new kt(t,e==="counts"),p={Source:()=>new Lt(t),Branches:()=>new bt(t,h),Flame:()=>new $t(t,h,n),Ops:()=>new ht(t,"ops"),Kernels:()=>new ht(t,"kernels"),Devices:()=>new yt(t)},d=c.filter(u=>u in p).map(u=>[u,p[u]()]);for(let{name:u,document:m,View:g}of a?Se:[])r[m]&&d.push([u,new g(t,n)]);if(a&&s.append(ue(r),ge(t),me(r)),a&&s.append(...$e(t,n)),c.includes("Timeline")){let u=d.length?void 0:Vt(t);s.append(new jt(t,i,n,u).element)}if(d.length){let{element:u,refresh:m}=Ne(t,Object.fromEntries(d),Vt(t));h.onChange=m,s.append(u)}a&&s.append(he(t)),s.append(pe(t,a),n.element)}function dn(o,t){let e=o.key===" "||o.key==="Enter",s=!(o.shiftKey||o.ctrlKey||o.metaKey||o.altKey);o.key==="Escape"&&Object.keys(t.selection).length?(T(o),t.select({})):e&&s&&o.stopPropagation()}var oe=.01,pn=2e4,fn=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],un=["host","python","compile","dispatch","transfer"],mn=["device","rough","runs","roughRuns"],Xe=new WeakMap;function Ge(o,t,e){let{sites:s,data:i}=o,{amounts:n,doubtful:r}=Ve(o,t,e),{count:a}=n;gn(o,n);for(let h of[n.device,n.rough]){let p=h.slice();h.forEach((d,u)=>h[u]=p[s.kernel[u]]*s.part[u])}let l=(i.timeline.hosts.length?i.timeline.hosts:[i.timeline]).some(({unknown:h})=>bn(h,t,e)>oe*(e-t));for(let h=0;h<o.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,i.isForeign&&(n.waited[h]+=n.device[h]);let p=o.kind(h)==="op"&&a[h]>0;n.unseen[h]=+(p&&(l||s.unseen[h]>0))}let c=r>oe*(e-t);return{amounts:n,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function Ve(o,t,e){let{bars:s,ends:i,data:n}=o,r=fn.map(v=>[v,new Float64Array(o.siteCount)]),a=Object.fromEntries(r),{python:l,compile:c,dispatch:h,transfer:p,waited:d,host:u,device:m,count:g}=a,x={python:l,compile:c,dispatch:h,transfer:p,sync:p,wait:d},w=Object.keys(n.tones).map(v=>x[v]),[k,b]=["event","wait"].map(v=>n.roles.indexOf(v)),y=0;for(let[v,S]of o.rows.entries()){let{band:N,depth:it,from:X,to:V}=S;if(N.kind==="steps"||N.kind==="running")continue;let B=n.timeline.hosts[N.host]?.weight??1,ot=$(s.start,e-.5,X,V);for(let E=$(i,t-.5,X,V);E<ot;E++){let[P,Y]=[s.site[E],s.length[E]],[Z,Q]=[Math.max(s.start[E],t),Math.min(i[E],e)];if(P<0||Y&&Z===Q)continue;let j=Y?(Q-Z)/Y:1,q=Y-s.shared[E],re=o.kind(P),Je=s.role[E]===k;if(re==="kernel"){let mt=(q-s.overlap[E])*j,rt=j<1?xn(o,S,E,Z,Q):mt;m[P]+=(rt??mt)*B,rt===void 0&&(a.rough[P]+=mt*B);let tt=(s.merged[E]?q:Y)*j*B;a.runs[P]+=tt,s.merged[E]&&(a.roughRuns[P]+=tt)}else{let rt=j<1&&q>0&&q<Y?wn(o,v,E,Z,Q):q*j,tt=(rt??q*j)*B;rt===void 0&&(y+=Math.min(q,s.shared[E],Q-Z,Y-(Q-Z))),s.role[E]===b&&!it&&["op","transfer"].includes(re)||(u[P]+=tt);let ae=w[s.tone[E]];!n.isForeign&&ae&&N.track===0&&(ae[P]+=tt),n.isForeign&&N.kind!=="spans"&&((N.kind==="kernels"?d:a.unsplit)[P]+=tt)}Je&&(g[P]+=(s.merged[E]?s.count[E]*j:1)*B,a.events[P]+=s.count[E]*j*B,a.bytes[P]+=Math.max(s.value[E],0)*(s.merged[E]?j:1)*B)}}return{amounts:a,doubtful:y}}function gn(o,t){let{sites:e,siteCount:s,data:i}=o,n=Xe.get(o)??Ve(o,-1,i.timeline.end+1).amounts;Xe.set(o,n);let r=new Float64Array(s);e.device.forEach((a,l)=>r[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(n.host[a]>e.host[a])for(let c of un)t[c][a]*=e.host[a]/n.host[a];if(!(n.device[a]>r[a]))continue;let l=r[a]/n.device[a];for(let c of mn)t[c][a]*=l;l<1-oe&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function wn({bars:o,ends:t,rows:e},s,i,n,r){let a=e.at(s+1);if(o.merged[i]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=r-n,c=$(o.start,r-.5,a.from,a.to);for(let h=$(t,n,a.from,a.to);h<c;h++){if(o.merged[h])return;o.start[h]<o.start[i]||(l-=Math.min(t[h],r)-Math.max(o.start[h],n))}return l}function xn(o,t,e,s,i){let{bars:n,ends:r,sites:a,data:l}=o,c=Object.keys(l.tones).indexOf("collective"),h=x=>a.holds[n.site[x]]?2:+(n.tone[x]===c),p=[];if(t.band.process<0)return 0;for(let{band:x,from:w,to:k}of o.rows){if(x.process!==t.band.process)continue;let b=$(n.start,i-.5,w,k);for(let y=$(r,s,w,k);y<b;y++)if(o.kind(n.site[y])==="kernel"){if(n.merged[y]||p.length>2*pn)return;p.push([Math.max(n.start[y],s),h(y),1]),p.push([Math.min(r[y],i),h(y),-1])}}let[d,u]=[h(e),[0,0,0]],[m,g]=[0,s];for(let[x,w,k]of p.sort((b,y)=>b[0]-y[0]))u.findIndex(b=>b>0)===d&&(m+=(x-g)/u[d]),u[w]+=k,g=x;return m}function bn(o,t,e){let s=0;for(let i=0;i<o.start.length;i++)s+=Math.max(Math.min(o.end[i],e)-Math.max(o.start[i],t),0);return s}async function ft(o){let t=new Blob([o]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),i=4+new DataView(s.buffer).getUint32(0,!0),n=s.subarray(i);return JSON.parse(new TextDecoder().decode(s.subarray(4,i)),(r,a)=>a?.$?a.$==="float"?kn(n,a):yn(n,a):a)}function Ye(o){let t=atob(o),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function kn(o,{at:t,length:e}){let s=new Uint8Array(8*e);for(let i=0;i<8;i++)for(let n=0;n<e;n++)s[8*n+i]=o[t+i*e+n];return new Float64Array(s.buffer)}function yn(o,{$:t,at:e,length:s,width:i,base:n}){if(t==="plain"&&n===0&&i<2)return i?o.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&i<4&&Math.abs(n)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(n);for(let l=0;l<i;l++){let c=256**l,h=e+l*s;for(let p=0;p<s;p++)a[p]+=o[h+p]*c}if(t==="steps")for(let l=0,c=n;l<s;l++){let h=o[e+l]&1&&i;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var ut=class{selection={};detail="";listeners=new Set;#t;#e;#s=[];constructor(t,e){this.original=t,this.profile=new et(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?Ge(e,...t):Oe(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,i=t.data.places.map(r=>this.isPicked(r)),n=new Uint8Array(s.parent.length);s.parent.forEach((r,a)=>{n[a]=+(i[s.steps.place[s.step[a]]]||n[r]>0)}),this.#e=Uint8Array.from(s.ofSite,(r,a)=>{let l=[void 0,t.text("name",a),t.text("op",a)];return+((!this.hasLine||n[r]>0)&&l.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0){return new Nt(this.profile,this.totals,t,e)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let i=this.selection,n=i.file===t?.file&&i.line===t?.line&&i.name===e;this.pick(n?{}:{place:t,name:e},s)}selectRange(t,e){let[s,i]=t?.map(Math.round)??[],n=i>s?[s,i]:[];this.select({...this.selection,start_ns:n[0],end_ns:n[1]},e)}select(t,e){let s=this.selection,i=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,n=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!i&&!n)return;let r=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(r),e!==this.kernel&&this.kernel?.publish(this.selection),this.#n({range:i,pick:n,origin:e}),i&&this.range&&this.askForDetail()}include(t){this.#s=t,this.profile=new et(qt(this.original,t)),this.#n({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#n({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#n({});try{this.original=await ft(await this.kernel.fetchAll()),this.profile=new et(qt(this.original,this.#s)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#n({data:this.detail==="done"})}}#n(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function vn(o){let t=`[data-nbprof="${o}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||Mn(s)}async function Mn(o){Object.assign(o,{nbprofStarted:!0});let[t,e]=o.children,{view:s="",link:i=""}=o.dataset,n=f("div");try{let r=new at(()=>globalThis.nbprofLinks?.get(i)),a=new ut(await ft(Ye(e.textContent??"")),r);o.append(n),ie(n,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])o.addEventListener(l,()=>a.linkChanged())}catch(r){n.remove(),o.append(qe(r))}}var Sn={async render({model:o,el:t}){let e=t.appendChild(f("div"));t.classList.add("nbprof-widget");try{let s=new at(()=>o),i=new ut(await ft(Ht(o.get("_data"))),s),n=()=>i.select(o.get("selection"),s);return ie(e,i,o.get("_shows")),n(),o.on("change:selection",n),()=>o.off("change:selection",n)}catch(s){e.replaceWith(qe(s))}}};function qe(o){return console.error(o),f("div",{role:"alert"},`nbprof could not draw its interactive report: ${o}`)}return ns($n);})();
