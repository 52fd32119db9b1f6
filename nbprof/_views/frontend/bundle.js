"use strict";var nbprof=(()=>{var be=Object.defineProperty;var on=Object.getOwnPropertyDescriptor;var rn=Object.getOwnPropertyNames;var an=Object.prototype.hasOwnProperty;var ln=(r,t)=>{for(var e in t)be(r,e,{get:t[e],enumerable:!0})},cn=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of rn(t))!an.call(r,n)&&n!==e&&be(r,n,{get:()=>t[n],enumerable:!(s=on(t,n))||s.enumerable});return r};var hn=r=>cn(be({},"__esModule",{value:!0}),r);var ii={};ln(ii,{start:()=>si,widget:()=>oi});function d(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[o,i]of n)typeof i=="function"?s.addEventListener(o.slice(2),i):i!==void 0&&i!==""&&s.setAttribute(o,String(i));return O(s,...e)}function ot(r,t,...e){let s=document.createElementNS("http://www.w3.org/2000/svg",r);for(let[n,o]of Object.entries(t))s.setAttribute(n,o);return O(s,...e)}function O(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function N(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return d("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function D(r,t,e){let s=d("select",{"aria-label":r,onchange:e,onkeydown:Lt});return O(s,...t.map(n=>d("option",{},n))),{select:s,element:d("label","",r,s)}}function ft(r,t){return d("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t,onkeydown:Lt})}function Lt(r){let t=r.key.length===1&&"acvxyz".includes(r.key.toLowerCase());r.key==="Escape"||r.key==="Enter"&&r.shiftKey||(t||!(r.ctrlKey||r.metaKey))&&r.stopPropagation()}function C(r){r.preventDefault(),r.stopPropagation()}function q(r){return r.ctrlKey||r.metaKey||r.altKey}function A(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?d("code","",t):t)}function Rt(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var kt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let o=({reply:i,error:a},[l]=[])=>{i===e&&(t.off("msg:custom",o),l?s(xe(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",o),t.send({request:e})})}};function xe(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var dn=10,pn=30,G=class{#t=new Map;#e;constructor(t){this.#e=t}open(t){this.#t.set(t,!0)}row(t,e,s,n){if(!s)return{depth:e};let o=this.#t.get(t)??n;return{depth:e,open:o,toggle:()=>{this.#t.set(t,!o),this.#e()}}}};function X({depth:r=0,open:t}){let e=`margin-left:${Math.min(r,pn)*dn}px`;return d("span",{class:t===void 0?"leaf":"twisty",style:e})}var Q=20,ke=40,P=class{#t=[];#e=[];#n=d("div",{class:"row head",role:"row"});#s=d("div",{class:"body",role:"rowgroup"});#i="";#o=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),o={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:i=>this.#p(i)};this.element=d("div",o,this.#n,this.#s),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#i]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#n.children].findIndex(o=>o.matches(":focus-within"));O(this.#n,...t.map(fn)),this.#n.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#n.offsetHeight;this.#a=n>0?void 0:t;let o=t*Q;if(!(t<0||n<=0)&&(o<s.scrollTop||o+Q>s.scrollTop+n)){let i=o<s.scrollTop?o:o+Q-n;s.scrollTop=e?o-Q*Math.floor(n/Q/2):i,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/Q,this.#e.length);return Math.max(Math.floor(t/ke)-1,0)*ke}#l(){let t=this.#r=this.#c(),e=t+3*ke+Math.ceil(this.element.clientHeight/Q),s=this.#e.slice(t,e).map((n,o)=>this.#h(n,t+o));this.#s.matches(":focus-within")&&this.element.focus({preventScroll:!0}),O(this.#s,...s.length?s:[d("div","nothing",this.#i)]),this.#s.style.paddingTop=`${t*Q}px`,this.#s.style.height=this.#e.length?`${this.#e.length*Q}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((o,i)=>{let a={class:this.#t[i].style,role:"gridcell"};return d("div",a,...[o].flat())}),n=o=>{let i=o.target.matches(".twisty");!i&&o.detail===1&&String(getSelection())||(this.#o=e,(i||o.detail===2?t.toggle:t.choose)?.())};return d("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#p(t){if(t.target!==this.element||q(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],n=s[e],o=Math.floor(this.element.clientHeight/Q)-2,i=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#d(e+1),ArrowUp:()=>this.#d(e-1),PageDown:()=>this.#d(e+o),PageUp:()=>this.#d(e-o),Home:()=>this.#d(0),End:()=>this.#d(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#d(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#d(i()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(C(t),a[t.key]())}#d(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function fn({title:r,style:t,meaning:e,sort:s,sorted:n}){return d("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?d("button",{type:"button",onclick:s},r):r)}var Ve=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function M(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function S(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of Ve.slice(0,-1)){let s=r/e;if(s>=.9995)return`${M(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${M(r)} ns`:"0"}function et(r,t,e=r){if(!r)return"0";let[s,n]=Ve.find(([,i])=>e>=i)??["ns",1],o=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${M(r/n,Math.max(o,0))} ${s}`}function F(r){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${M(s,s>=9.95?0:1)} ${t}`}return`${M(r)} B`}function I(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function J(r,t){return`${M(r)} ${t}${r===1?"":"s"}`}function ye(r){return Number.isInteger(r)&&Math.abs(r)<1e15?M(r):String(Number(r.toPrecision(4)))}function it(r,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let o=r/n;if(o>=.9995)return`${M(o,o>=9.95?0:1)} ${s}${t}`}return`${M(r)} ${t}`}function L(r,t,e,s=S){let n=Object.entries(t).filter(([,o])=>o>e/1e3).map(([o,i])=>{let a=`width:${100*i/e}%;background:${r[o]}`;return d("i",{style:a,title:`${o}: ${s(i)}`})});return d("span","meter",...n)}function rt(r){return d("i",{class:"swatch",style:`background:${r}`})}var mn=.1,un=200,Nt=class{#t;#e;#n=new P("Branches","treegrid");#s=new G(()=>this.update({}));element=this.#n.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),o=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let p=o?.parent;p;p=p.parent)this.#s.open(p.key);let i=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let p;p=l.pop();){let f=e.children(p),m=!e.isBottomUp&&p.total[s]>mn*i&&a.length<un,g=this.#s.row(p.key,p.depth,f.length>0,m);if(p===o&&(c=a.length),a.push(this.#o(p,i,g)),g.open)for(let u=f.length;u--;)l.push(f[u])}let h=this.#t.totals.isRange?"in this range":"here";this.#n.show(this.#i(),a,`There are no such events ${h}.`),o&&this.#n.reveal(c)}#i(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,o={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},i={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?i:o,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?o:i,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[n,o]=[this.#t,this.#e],{kind:i,name:a,library:l,place:c,total:h}=t;return{...s,cells:()=>{let{measure:g,isBottomUp:u,counted:w}=o,{self:b,total:k}=o.amounts(t),x=o.label(t),v=g==="calls"||g==="count",y=g==="device"?"device":v?"dispatch":h.mainCause,$=g==="cost"?h.parts:{[y]:h[g]};return[h.text(g),h[g]>=e/200&&e>0&&I(h[g],e),L(n.profile.data.tones,$,e,v?M:S),(u?k:b)?.text(g),(n.profile.data.isForeign?b:h).text(i?"count":w),[X(s),(i||l)&&d("span","tag",i||l),c&&!l&&d("span","muted",`${c.label} `),(a!=="<module>"||!c?.code)&&d(c&&!l?"b":"span","",`${x} `),x!==a&&d("span","muted",a),c&&d("span",l?"muted":"",l?c.label:c.code)]]},choose:()=>n.toggle(o.picked(t),this),style:l?"library":"",marked:o.isMarked(t)}}};var Pt=class{#t;#e=new Map;#n=new Map;#s=new Map;#i;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#i=t.sites.whole;e?.described.site.forEach((i,a)=>this.#e.set(i,a));for(let i of this.#e.keys())this.#s.set(i,[]);s.forEach((i,a)=>this.#s.get(i)?.push(a));let[n,o]=[0,0];e?.kernels.site.forEach((i,a)=>{this.#n.set(i,{row:a,op:n,neighbour:o}),n+=e.kernels.ops[a],o+=e.kernels.inputs[a]+e.kernels.consumers[a]})}kernelOf(t){return this.#i[t]}parts(t){return this.#s.get(t)??[]}rank(t){return this.#e.get(this.#i[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,o=this.#n.get(t);if(!e||!o)return;let{kernels:i,ops:a,neighbours:l}=e,{row:c}=o,h=(m,g,u)=>({count:u,shown:Array.from({length:g},(w,b)=>({kernel:l.site[m+b],label:s[l.label[m+b]],value:s[l.value[m+b]]}))}),p=m=>({op:s[a.op[m]],does:s[a.does[m]],shape:s[a.shape[m]],place:n[a.place[m]],share:a.share[m],flops:a.flops[m],bytes:a.bytes[m]}),f=o.neighbour+i.inputs[c];return{flops:i.flops[c],bytes:i.bytes[c],ops:Array.from({length:i.ops[c]},(m,g)=>p(o.op+g)),allOps:i.allOps[c],inputs:h(o.neighbour,i.inputs[c],i.allInputs[c]),consumers:h(f,i.consumers[c],i.allConsumers[c]),hlo:e.hlo[c]}}};var mt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,o)=>({band:s,depth:o,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new Pt(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function R(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}function B(r){return r.reduce((t,e)=>t+e,0)}var gn="Also show the frames that only pass a call on",It=class{onChange=()=>{};#t;#e=()=>{this.#o.hidden=!this.#s.checked,this.onChange()};#n=D("from",["top down","bottom up"],this.#e);#s=d("input",{type:"checkbox",onchange:this.#e});#i=d("input",{type:"checkbox",onchange:this.#e});#o=d("label",{hidden:!0,title:gn},this.#i,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:o,trees:i}=s.data,a=n.filter((h,p)=>s.sites.kind.includes(p)),l=i.unfolded.steps.library.some(h=>o[h]!=="");this.countsOnly=e,this.#a=D("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=D("by",c,this.#e),this.controls=[this.#n.element,...e?[]:[this.#a.element,this.#c.element],...l?[d("label","",this.#s,"library frames"),this.#o]:[]]}get isBottomUp(){return this.#n.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#s.checked?this.#i.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,compile:n,device:o,count:i,waited:a,uncounted:l}=t.totals.amounts,c=this.#a.select.value,h=g=>c==="all"?!(e.sites.nested[g]&&this.measure==="host"):c===e.kind(g),p=e.sitesWhere(g=>h(g)&&(s[g]||n[g]||o[g]||i[g]||a[g]||l[g])),f=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:f,depth:-1,step:-1,sites:p,total:t.sum(p)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:o}=e.profile.data,{steps:i}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[f,m]of R(t.sites,g=>a[g].at(c))){if(f===void 0)continue;let[g,u]=[s[i.name[f]],s[i.library[f]]],[w,b]=[o[i.kind[f]]??"",n[i.place[f]]],k=`${t.key}/${g} ${w} ${b?.file}:${b?.line}`,x=e.sum(m,!0,u!=="");h.push({key:k,parent:t,depth:l,step:f,name:g,library:u,kind:w,place:b,sites:m,total:x})}let{measure:p}=this;return h.sort((f,m)=>m.total[p]-f.total[p]||m.total.count-f.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l),o=l=>e.sum(l,!0,t.library!=="");if(this.isBottomUp){let l=h=>n[h].includes(t.step),c=t.depth?void 0:t.parent?.sites;return{self:t.total,total:c&&o(c.filter(l))}}let i=l=>e.profile.data.isForeign||s.kind[l]<0&&(t.library!==""||!s.library[l]),a=t.sites.filter(l=>!n[l].slice(t.depth+1).some(i));return{self:o(a),total:t.total}}label({kind:t,name:e,sites:s}){let{profile:n}=this.#t,o=s.find(i=>t==="kernel"&&n.text("name",i)===e);return o===void 0?e:n.label(o)}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:o,matches:i}=this.#t;return o.name===void 0?this.#t.isPicked(s):t!==""&&e===o.name&&n.some(a=>i?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let o=this.children(n).filter(({sites:i})=>i.some(a=>e?.[a]));s.push(...o.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:o}=this.#t,i=new Set(n.map(l=>o.place(l))),a=i.size===1?[...i][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var _t=class{#t;#e;controls=[];rangeHint="These tables are of the whole profile, not of the range.";constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new P(e)),this.element=d("div","devices",...this.#e.map(e=>e.element))}update(){let t=this.#t;t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},o)=>{let i=Object.entries(e).map(([l,c],h,p)=>({title:l,meaning:c,style:h===p.length-1?"code":h?"number":"number strong"})),a=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let p=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:p}});this.#e[o].show(i,a,"")})}};function Ye(r){let{tones:t}=r.profile.data,{peaks:e,rows:s,remarks:n}=r.profile.data.efficiency,o=n.map(l=>d("div","hint muted",...A(l)));if(!s.length)return d("section","",...o);let i=(l,c)=>d("tr","",...c.map(h=>d(l,"",h))),a=s.map(({device:l,compute:c,memory:h,share:p,verdict:f,place:m})=>{let g=L(t,{device:Math.min(p,1)},1,()=>I(p,1)),u=N(m.label,m.file,()=>r.toggle({place:m}),"link"),w=d("code",{title:m.code},m.code),b=i("td",[l,c,h,p<0?"":g,f,u,w]);return r.listeners.add(()=>b.classList.toggle("marked",r.isPicked(m))),b});return d("section",{class:"efficiency","aria-label":"Roofline"},d("div","",d("b","","Roofline "),d("span","muted",e)),d("table","",i("th",["device","compute","memory","","bound","line",""]),...a),...o)}var wn=d("canvas",{width:1,height:1}),Ft=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(d("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=Ze(Je(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n);let o=`var(--colab-primary-surface-color, ${n?"#111":"#fff"})`;t.style.setProperty("--paper",bn(t)??o);for(let i of this.listeners)i()}};function bn(r){for(let t=qe(r);t;t=qe(t)){let[e,s,n,o]=Je(getComputedStyle(t).backgroundColor);if(o===255)return`rgb(${e}, ${s}, ${n})`}}function qe(r){let{host:t}=r.getRootNode();return r.parentElement??t??r.ownerDocument.defaultView?.frameElement}function Je(r){let t=wn.getContext("2d",{willReadFrequently:!0});return t.clearRect(0,0,1,1),t.fillStyle=r,t.fillRect(0,0,1,1),[...t.getImageData(0,0,1,1).data]}function Ct(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function Ze([r,t,e]){return(.299*r+.587*t+.114*e)/255}function Bt(r){return Ze(r)>.5?"#111":"#fff"}var zt=20,xn=.001,kn=4e3,jt=class{#t;#e;#n;#s=d("div","boxes");#i=new Map;#o="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#n=s,this.controls=e.controls;let n=a=>this.#l(a),o={role:"group","aria-label":"Flame graph",tabindex:0},i=()=>s.hide();this.element=d("div",{class:"flame",...o,onkeydown:n,onpointerleave:i},this.#s)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#i.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:p})=>p[e]&&`${this.#o}/`.startsWith(`${h}/`));let o=[{parent:n,left:0}];for(let{parent:c,left:h}of o)for(let p of t.children(c)){let f=p.total[e]/n.total[e];if(!(f>=xn)||this.#i.size>=kn)break;this.#a(p,h,f,s),o.push({parent:p,left:h}),h+=f}let i=!s.total[e],a=d("div","nothing",`Nothing here has any ${e} to draw.`);O(this.#s,...i?[a]:this.#i.values());let l=Math.max(...[...this.#i.keys()].map(({depth:c})=>c));this.#s.style.height=i?"":`${(l+2)*zt}px`}#a(t,e,s,n){let{measure:o,countsOnly:i}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:p,place:f,total:m,sites:g}=t,u=i?"dispatch":m.cost?m.mainCause:"device",w=l.data.tones[p||!t.parent?"step":u],b=a&&!g.some($=>a[$]),k=h==="compile"?`compile ${c}`:this.#e.label(t),x=!f||p?k:`${f.label} ${f.code||c}`,v=`${m.text(o)} \xB7 ${I(m[o],n.total[o])}`,y=d("div",{class:`box ${b?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*zt}px;background:${w};color:${Bt(Ct(w))}`,onclick:$=>this.#c(t,$.detail===2),onpointermove:$=>this.#n.show($,d("b","",`${h||p} ${h==="kernel"?$:c}`),h==="kernel"&&$!==c&&c,f&&d("code","",`${f.label} ${f.code}`),`${o} ${v}`,d("span","muted","Double-click to zoom"))},s>.015&&d("span","",`${p&&`${p}: `}${x}  ${m.text(o)}`));this.#i.set(t,y)}#c(t,e){this.#r=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#n.hide(),this.update()}#l(t){if(q(t)||t.shiftKey)return;let e=[...this.#i.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),o={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in o))return;C(t);let i=o[t.key]??s;this.#c(i,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(i.depth+1)*zt,this.element];this.element.scrollTop=Math.min(Math.max(l,a+zt-c),a)}};function ve(r){let t=d("span","chips"),e=(s,n)=>{let o=()=>r.select({...r.selection,...n});return N(d("span","",s),"Clear this (Esc)",o,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:o,selection:i}=r,[a,l]=n??[0,0],c=[i.file?.split(/[\\/]/).at(-1)??"line",i.line],h=`${S(l-a)} from ${et(a,(l-a)/100)}`;O(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),o&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),i.name!==void 0&&e(i.name,{name:void 0}))}),t}function Qe(r,t,e){let s=d("div",{class:"left-out",role:"status"}),n="",o=()=>{let a=`${r.detail} ${r.kernel?.isLinked}`;a!==n&&O(s,...yn(r,e)),n=a};r.listeners.add(o),o();let i=t?r.profile.data.notes:[];return d("footer","",...i.map(a=>d("div","",...A(a))),s)}function yn(r,t){let{leftOut:e}=r.profile.data;if(!e.length)return[];let s=`This shows less than was recorded: ${e.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[s,"The rest will come when the kernel is free."]:r.detail==="done"||t?[s]:r.kernel?!r.detail&&r.kernel.isLinked?[s,N("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[s,...A('For all of it, run the cell again or use `p.save("report.html")`.')]:[s,...A('This output cannot reach the kernel. For all of it, use `nbprof.widgets.Report(p)` or `p.save("report.html")`.')]}function ts(r){let t=window.frameElement;globalThis.google?.colab?.output?vn(r):t&&$n()&&On(t)}function vn(r){r.classList.add("nbprof-host"),new ResizeObserver(()=>{let e=[...document.querySelectorAll(".nbprof-host")].reduce((s,n)=>s+n.clientHeight,1e3);globalThis.google?.colab?.output?.setIframeHeight(-1,!0,{interactive:!0,maxHeight:e})}).observe(r)}function $n(){return!document.styleSheets.length&&!!document.querySelector("body > [data-nbprof]:only-child")}function On(r){let{body:t,documentElement:e}=document,s=()=>{let{color:o,colorScheme:i,fontFamily:a}=getComputedStyle(r);Object.assign(e.style,{color:o,colorScheme:i,fontFamily:a})};t.style.margin="0",r.style.transition="color 1ms",r.addEventListener("transitionend",s),r.addEventListener("transitioncancel",s),s();let n=t.children[0];new ResizeObserver(()=>{let{height:o}=n.getBoundingClientRect();o&&(r.style.height=`${Math.ceil(o)}px`)}).observe(n)}function ss({title:r,counts:t}){return d("header","",d("b","wall",r),d("span","muted",t.join(" \xB7 ")))}function ns({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:o,time:i})=>[o,i])),n=t.map(({name:o,time:i,meaning:a})=>d("span",{title:a,class:i?"":"muted"},rt(e[o]),`${o} ${S(i)} `,i>0&&d("span","muted",I(i,r))));return d("section","split",L(e,s,r),d("div","legend",...n))}function os(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data;return d("section",{class:"findings","aria-label":"Findings"},...t.map((n,o)=>Mn(r,n,o+1)),e&&d("p","muted",...A(e)),s&&d("p",`verdict ${s.isHealthy?"healthy":""}`,d("b","",`${s.title} `),...A(s.text)))}function Mn(r,{title:t,cause:e,fix:s,manual:n,worth:o,isWaste:i,places:a},l){let[c,...h]=a,p=d("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),f=m=>{if(m.target.matches(".link"))return;let g=p.open&&r.isPicked(c);p.open&&!g&&m.preventDefault(),r.pick(g?{}:{place:c})};return r.listeners.add(()=>p.classList.toggle("marked",r.isPicked(c))),O(p,d("summary",{onclick:f},d("span","title",`${l}. `,...A(t)),d("span","worth",o),es(r,c)),d("div","explanation",c.code&&d("div","",d("code","",c.code)),e&&d("div","",...A(e)),s&&d("div","",d("b","","Fix: "),...A(s)),h.length>0&&d("div","muted","See also",...h.map(m=>es(r,m))),n&&Sn(n)))}function Sn({address:r,text:t,example:e}){let s=d("div",{class:"manual",hidden:!0},d("div","",...A(t)),e&&d("pre","",e));return d("div","",d("button",{class:"manual-link",onclick:()=>s.toggleAttribute("hidden")},r),s)}function es(r,t){return N(t.label,t.code||t.file,()=>r.toggle({place:t}),"link")}var rs=42,En=4;function as(r,t,{inputs:e,consumers:s},n){let o=d("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),i=a=>{let[l,c]=[e,s].map(({shown:p,count:f})=>{let m=f>a+1?p.slice(0,a):p,g=m.map(b=>An(r,b,n)),u=`${M(f-m.length)} more`,w=()=>{i(1/0),t.focus({preventScroll:!0})};return m.length<p.length?g.push(N(u,"Show them",w,"node rest")):m.length<f&&g.push(d("span","node rest",u)),g}),h=rs*Math.max(l.length,c.length,1);O(o,d("div",{class:"side",role:"group","aria-label":"Inputs"},...l),is(l.length,h,!0),d("div","side",t),is(c.length,h,!1),d("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return i(En),o}function An({profile:r},{kernel:t,label:e,value:s},n){let[o]=r.kernels.parts(t),i=o===void 0?void 0:r.place(o),a=[s,i?.label].filter(Boolean).join(" \xB7 "),l=[d("span","",e),d("span","muted",a)];if(o===void 0)return d("span",{class:"node",title:e},...l);let c=[e,r.text("name",o),i?.code].filter(Boolean).join(`
`);return d("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function is(r,t,e){let s=Array.from({length:r},(o,i)=>{let a=t/2+(i-(r-1)/2)*rs,[l,c]=e?[a,t/2]:[t/2,a];return`M0 ${l}C14 ${l} 8 ${c} 22 ${c}h6m-4 -3l4 3l-4 3`}),n={height:`${t}`,"aria-hidden":"true"};return ot("svg",n,ot("path",{d:s.join("")}))}var $e=8,Ht=class{element=d("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#n=d("pre",{tabindex:0});#s=d("details","",d("summary","","HLO"),this.#n);#i=d("div","nothing");#o=[];constructor(t,e){this.#t=t,this.#e=e;let s=()=>O(this.#i,...A(this.#r()));t.listeners.add(s),s()}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),o=[t,s,e.totals,e.selection.file,e.selection.line];if(o.every((u,w)=>u===this.#o[w]))return;if(this.#o=o,this.element.hidden=!n.length,!n.length)return void O(this.element);let i=this.element.matches(":focus-within"),[a,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(a),s.text("name",a)],p=[d("span","",c),d("span","muted",h)],f=d("span",{class:"node centre",tabindex:-1,title:c},...p),m=e.sum(n,!1).device;this.#n.textContent=l?.hlo??"",O(this.element,this.#a(n,l),this.#c(t,n),l&&as(e,f,l,this.#e),l&&this.#h(t,l.ops,l.allOps,m),l?this.#s:this.#i),i&&f.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps||[l.inputs,l.consumers].some(({shown:u,count:w})=>u.length<w))&&e.askForDetail()}#r(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#a(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),o=["name","program","scope","phase"],i=n.text("count"),a=[n.device>0&&n.text("device"),i&&(i==="unknown"?"runs not counted":`${i} ${/^\D?1$/.test(i)?"run":"runs"}`),e&&e.flops>0&&`${it(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${F(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return d("div","heading",d("b","",s.label(t[0])),d("span","muted",l(o.map(c=>s.text(c,t[0])))),d("div","",l(a)))}#c(t,e){let{profile:s}=this.#t,n=[...R(e,a=>s.place(a))].map(([a,l])=>({place:a,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:a,share:l})=>a&&l>0).sort((a,l)=>l.share-a.share);if(n.length<2)return;let o=n.slice(0,$e).map(({place:a,share:l})=>d("span","",this.#l(t,a),`~${I(l,1)}`)),i=n.length>$e&&`and ${n.length-$e} more`;return d("div","sharers",d("span","muted","Shared by"),...o,i)}#l(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&N(e.label,e.code,()=>this.#e(t,e),s)}#h(t,e,s,n){let{tones:o}=this.#t.profile.data,i=(u,w)=>Number.isNaN(u)?"unknown":u?w(u):"",a=u=>I(u,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:u})=>i(u*n,w=>`~${S(w)}`)],n>0&&s>1&&["","optional","",u=>L(o,{device:u.share},1,a)],["FLOPs/run","figure","In one run",u=>i(u.flops,w=>it(w,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",u=>i(u.bytes,F)],[s>1?`${M(s)} ops`:"op","code","",({op:u,does:w})=>[u,w&&d("span","muted",`  ${w}`)]],["shape","code shape","",({shape:u})=>d("span",{title:u},u)],["line","code last","",({place:u})=>[this.#l(t,u),u?.code]]].filter(u=>u!==!1),p=h.map(([u,w,b])=>d("th",{class:w,title:b},u)),f=e.map(u=>d("tr","",...h.map(([,w,,b])=>d("td",w,...[b(u)].flat())))),m=s>e.length&&`These are the costliest of its ${M(s)} ops.`,g=d("table","",d("thead","",d("tr","",...p)),d("tbody","",...f));return d("div","",d("div",{class:"ops",tabindex:0},g),m&&d("div","hint",m))}};var Oe=6,st=class{#t;#e;#n;#s;#i=-1;#o=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#n=new Ht(t,(s,n)=>this.#d(s,n,this)),this.element=this.#n.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:o,matches:i}=s;if(t.pick||this.#r&&!i){let a=p=>o.name===void 0?!e&&s.isPicked(n.place(p)):i?.[p]&&n.text("name",p)===o.name,l=this.#l(n.sitesWhere(a)),c=([p])=>n.kernels.kernelOf(p)===this.#i,h=o.name!==void 0&&l.find(c)||l[0]||[];this.#p(h.find(p=>s.isPicked(n.place(p)))??h.at(0))}this.#r=!!i,this.#n.show(this.#i)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(a=>s.hasGraph(a)))return{mark:()=>d("span","leaf")};let n=this.#h(t),o=()=>{this.#p(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},i=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:o,mark:()=>d("span",{class:"twisty",title:i})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,o=this.#l(e),i=([m])=>n.kernels.kernelOf(m)===this.#i,a=(m,g)=>this.#o||o.length<=Oe+1||g<Oe||i(m),l=o.filter(a).map(m=>({style:`kernel-row ${i(m)?"shown":""}`,cells:()=>s(m,this.#c(m)),choose:()=>this.#d(n.kernels.kernelOf(m[0]),t,this.#e)})),c=o.filter((m,g)=>!a(m,g)),h=()=>{this.#o=!0,this.#e.update({})},p=d("span","link",J(c.length,"smaller kernel")),f={style:"kernel-row",cells:()=>s(c.flat(),[p]),choose:h};return c.length?[...l,f]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#i!==this.#a){let n=({style:i},a)=>a<=s+Oe&&i?.includes("kernel-row"),o=!e[s-1]?.style?.includes("kernel-row");t.reveal(o?e.findLastIndex(n):s,!1)}this.#a=this.#i}#c(t){let{profile:e}=this.#t,[s]=t,o=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),i=e.text("phase",s),a=[e.text("name",s),e.text("scope",s)];return[e.label(s),i&&i!=="forward"&&d("span","tag",i),o&&d("span",{class:"tag",title:"Other lines have ops in it"},"shared"),d("span","muted",`  ${a.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(o=>s.hasGraph(o));return[...R(n,o=>s.kernelOf(o)).values()].map(o=>({sites:o,time:e.sum(o).device})).sort((o,i)=>i.time-o.time||s.rank(o.sites[0])-s.rank(i.sites[0])).map(({sites:o})=>o)}#h(t){return t?.file===this.#s?.file&&t?.line===this.#s?.line}#p(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#o&&=this.#h(s),this.#s=s,this.#i=t===void 0?-1:e.kernels.kernelOf(t)}#d(t,e,s){let{profile:n}=this.#t,o=n.kernels.parts(t),[i]=o,a=e??n.place(i),l=h=>n.place(h)?.file===a?.file&&n.place(h)?.line===a?.line,c=o.some(l)?n.text("name",i):void 0;this.#i=t,this.#t.pick({place:a,name:c},s),this.#e.update({pick:!0,origin:s})}};var Tn=4,Ln="(outside your code)",Rn=[{title:"work",style:"number strong",meaning:"Over the whole profile, with sleeps and I/O. It is not part of the wall time."},{title:"idle",style:"number",meaning:"Blocked on a queue, a lock or another thread. ~ is estimated."},{title:"",style:"bar"},{title:"total",style:"number optional",meaning:"With the work of all that the line called"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"thread and line",style:"code"}],Kt=class{#t;#e=new P("Threads","treegrid");#n=new G(()=>this.update({}));controls=[];rangeHint="Threads are summed over the whole profile, not the range.";element=this.#e.element;constructor(t){this.#t=t}update(t){let e=this.#t,{places:s,threads:n}=e.profile.data;if(!n)return;n.isPartial&&e.askForDetail();let o=n.waits.filter(({place:p})=>e.isPicked(s[p])),i=new Set(o.flatMap(({targets:p})=>p.map(({place:f})=>f))),a=({place:p})=>p>=0&&(i.has(p)||e.isPicked(s[p])),l=Math.max(...n.threads.map(({work:p,idle:f})=>p+f)),c=t.pick&&t.origin!==this,h=n.threads.flatMap((p,f)=>{c&&p.lines.some(a)&&this.#n.open(p.name);let m=this.#n.row(p.name,0,!0,f<Tn),g=m.open?p.lines:[];return[this.#s(p,m,l),...g.map(u=>({...this.#i(u,l),marked:a(u)}))]});h.push(...this.#o(n.waits)),this.#e.show(Rn,h,"No other thread worked."),c&&this.#e.reveal(h.findIndex(({marked:p})=>p))}#s({name:t,work:e,idle:s,isEstimate:n,lines:o},i,a){let l={};for(let[h,p]of o.flatMap(f=>Object.entries(f.parts)))l[h]=(l[h]??0)+p;let c=B(o.map(h=>h.calls));return{style:"file",...i,choose:i.toggle,cells:()=>[dt(e,n),dt(s,!0),this.#r(l,s,a),"",c>0&&M(c),[X(i),d("b",{title:t},t)]]}}#i(t,e){let s=this.#t,{places:n,strings:o}=s.profile.data,[i,a]=[n[t.place],o[t.function]],l=B(Object.values(t.parts));return{depth:1,choose:i&&(()=>s.toggle({place:i},this)),cells:()=>[dt(l,t.isEstimate),dt(t.idle,!0),this.#r(t.parts,t.idle,e),d("span",t.total>1.01*l?"":"muted",dt(t.total,t.isEstimate)),t.calls>0&&M(t.calls),[d("span","leaf"),...Me(i),a&&d("span","muted",`  ${a}`)]]}}#o(t){let e=this.#t,{places:s}=e.profile.data,n=(a,l,c,h)=>({depth:a,style:a?"":"file",marked:e.isPicked(h),choose:h&&(()=>e.toggle({place:h},this)),cells:()=>["",dt(l,!0),"","","",[d("span","leaf"),...c]]}),o=t.flatMap(({place:a,time:l,targets:c})=>[n(1,l,Me(s[a]),s[a]),...c.map(h=>n(2,h.time,cs(h,s),s[h.place]))]),i=B(t.map(a=>a.time));return o.length?[n(0,i,[d("b","","Waits of the profiled thread")]),...o]:[]}#r(t,e,s){let{tones:n}=this.#t.profile.data;return L({...n,idle:"var(--rule)"},{...t,idle:e},s)}};function ls(r,t){let{places:e,threads:s}=r.profile.data;return(s?.waits.find(o=>o.place===t)?.targets??[]).map(o=>{let i=e[o.place];return{marked:r.isPicked(i),choose:i&&(()=>r.toggle({place:i})),cells:()=>["","","",d("span","muted",dt(o.time,!0)),"","","",cs(o,e)]}})}function cs({text:r,place:t},e){if(!e[t])return[d("span","muted",`  \u2514 ${r}`)];let s=d("span",{class:"muted",title:r},`  ${r}`);return[d("span","muted","  \u2514 waits for "),...Me(e[t]),s]}function Me(r){return r?[d("span","muted",`${r.label} `),d("span",{title:r.code},r.code)]:[d("span","muted",Ln)]}function dt(r,t){return r>0&&(t?"~":"")+S(r)}var Nn=15,Pn=.01,Dt=class{#t;#e=new P("Source");#n=D("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#s=!0;#i=0;#o;controls=[this.#n.element];constructor(t){this.#t=t,this.#o=new st(t,this),this.element=d("div","",this.#e.element,this.#o.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#o.follow(t);let n=this.#a(),o=n.flatMap(({lines:k})=>k),i=({own:k})=>Math.max(k.cost,s?k.device:0),a=o.filter(({total:k})=>!k.isEmpty);a.sort((k,x)=>i(x)-i(k));let l=a.length?i(a[0]):0,{select:c}=this.#n;o.length+n.length>Nn&&n.length>this.#i&&c.value==="all lines"&&(c.value="costly lines"),this.#i=n.length;let p=c.value==="lines by cost",f=s?[]:e.profile.data.findings.map(({places:k})=>k[0]),m=k=>c.value==="all lines"||Math.max(k.total.cost,i(k))>=Pn*e.totals.time||k===a[0]&&i(k)>0||f.some(({file:x,line:v})=>x===k.file&&v===k.row.line)||this.#r(k),g=n.map(({file:k,lines:x})=>({file:k,lines:Se(x,m)})).filter(({lines:k})=>k.length),u=new Map,w=k=>{let x=this.#c(k,l,p);u.set(k,x);let v=s?[]:k.row.beneath.map($=>Fn($,k)),y=s?[]:ls(e,k.row.place);return[x,...this.#l(k,l),...v,...y]},b=p?a.flatMap(w):g.flatMap(({file:k,lines:x})=>[Ee(k),...x.flatMap((v,y)=>{let $=y>0&&v.row.line>x[y-1].row.line+1;return w(v).map((E,W)=>$&&!W?_n(E,"skips"):E)})]);if(this.#e.show(In(s,p),b,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#s){let k=[...a,...o].find(v=>u.get(v)?.marked)??a[0],x=u.get(k);x&&(x.marked||!t.pick)&&this.#e.reveal(b.indexOf(x))}this.#o.reveal(this.#e,b),this.#s=!1}#r({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(o=>n.matches?.[o])}#a(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),o=e.sitesWhere(()=>!0),i=R(o,c=>e.sites.place[c]),a=o.flatMap(c=>{let h=[...n[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(h)].map(p=>({place:p,site:c}))}),l=R(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(p=>{let[f,m]=p.place<0?[]:[i.get(p.place),l.get(p.place)],g=t.sum(m?.map(({site:u})=>u)??[]);return{file:c,row:p,sites:f??[],own:t.sum(f??[]),total:g}})}))}#c(t,e,s){let{file:n,row:o,own:i,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:p}=l.profile.data,f=h[o.place],m=c.isRange&&i.device>i.cost?{device:i.device}:i.parts,g=()=>o.tokens.map(([b,k])=>b?d("span",b,k):k),{mark:u,...w}=this.#o.opener({file:n,line:o.line},t.sites);return{...w,style:a.isEmpty?"idle":i.cost>=c.time/10?"hot":"",marked:this.#r(t),choose:()=>l.toggle({place:{file:n,line:o.line}},this),cells:()=>[i.text("cost"),i.cost>=c.time/200&&I(i.cost,c.time),!i.isEmpty&&L(p,m,e),d("span",a.cost>1.01*i.cost?"":"muted",a.text("cost")),i.text("device"),i.text("calls"),s?f?.label:`${o.line||""}`,[u(),d("span",{title:f?.code},...g())]]}}#l({file:t,row:e,sites:s},n){let o=this.#t,{isRange:i,time:a}=o.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#o.rows({file:t,line:e.line},s,(c,h)=>{let p=o.sum(c),f=i?{device:p.device}:p.parts,m=p.cost>=a/200&&I(p.cost,a),g=L(o.profile.data.tones,f,n);return[p.text("cost"),m,g,"",p.text("device"),"","",[l,...h]]})}};function Se(r,t){let e=[],s=0;for(let n of r.toReversed()){let o=n.row.tokens.map(([,l])=>l).join(""),i=o.search(/\S/);(i>=0&&i<s&&/^\s*\w/.test(o)||t(n))&&(e.push(n),s=i)}return e.reverse()}function In(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function _n(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function Ee(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[d("b","",r.slice(t)),d("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function Fn({depth:r,name:t,where:e,total:s},n){let o=n.own.text("cost").startsWith("~")?"~":"",i=[`${"  ".repeat(r+2)}\u2514 ${t}`,d("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",o+S(s),"","","",i]}}var Cn=15,Bn=.01,zn=.005,ut="time bound",jn={FLOPs:"device",moved:"dispatch",memory:"transfer"},Gt=class{#t;#e=new P("Source");#n=D("show",["all lines","costly lines","lines by share"],()=>this.update({data:!0}));#s;#i=!0;controls=[this.#n.element];constructor(t){this.#t=t,this.#s=new st(t,this),this.element=d("div","",this.#e.element,this.#s.element)}update(t){let{profile:e}=this.#t,{lines:s,meanings:n}=Vt(e);this.#s.follow(t);let o=new Map(s.map(x=>[x.place,x])),i=e.data.source.map(({file:x,rows:v})=>({file:x,lines:v.map(y=>({file:x,row:y,work:y.place<0?void 0:o.get(y.place)}))})),a=i.flatMap(({lines:x})=>x),l=a.filter(({work:x})=>x).sort((x,v)=>Wt(v)-Wt(x)),{select:c}=this.#n;this.#i&&a.length+i.length>Cn&&(c.value="costly lines");let h=c.value==="lines by share",p=R(e.sitesWhere(()=>!0),x=>e.sites.place[x]),f=({row:x})=>x.place>=0&&p.get(x.place)||[],m=x=>c.value==="all lines"||Wt(x)>=Bn||this.#o(x,f(x)),g=hs(e),u=ut in n,w=x=>[this.#r(x,f(x),Wt(l[0]??x),h),...this.#s.rows(Ut(x),f(x),(v,y)=>[...Hn(g,e,v),...u?[""]:[],"","","","",y])],b=h?l.flatMap(w):i.flatMap(({file:x,lines:v})=>{let y=Se(v,m).flatMap(w),$=Ee(x);return y.length?[{...$,cells:()=>$.cells().slice(1)},...y]:[]}),k=[{title:"FLOPs",style:"number wide",meaning:n.FLOPs},{title:"moved",style:"number optional",meaning:n.moved},{title:"at peak",style:"number",meaning:n["at peak"]},...u?[{title:ut,style:"number wide optional",meaning:n[ut]}]:[],{title:"largest share",style:"largest optional",meaning:n.share},{title:"",style:"bar optional"},{title:"line",style:h?"place":"line"},{title:"",style:"code"}];this.#e.show(k,b,"The program has no lines of yours."),(t.pick&&t.origin!==this||this.#i)&&this.#e.reveal(b.findIndex(x=>x.marked)),this.#s.reveal(this.#e,b),this.#i=!1}#o(t,e){let s=this.#t;return s.hasLine?s.isPicked(Ut(t)):e.some(n=>s.matches?.[n])}#r(t,e,s,n){let[o,{row:i,work:a}]=[this.#t,t],{places:l,tones:c}=o.profile.data,h=l[i.place],{mark:p,...f}=this.#s.opener(Ut(t),e),m=()=>i.tokens.map(([u,w])=>u?d("span",u,w):w),g=({of:u,share:w})=>L({[u]:c[jn[u]]},{[u]:w},s,()=>I(w,1));return{...f,style:a?"":"idle",marked:this.#o(t,e),choose:()=>o.toggle({place:Ut(t)},this),cells:()=>[...a?.amounts??Array(ut in Vt(o.profile).meanings?4:3).fill(""),a&&a.share>=zn&&`${I(a.share,1)} of ${a.of}`,a&&g(a),n?h?.label:`${i.line||""}`,[p(),d("span",{title:h?.code},...m())]]}}},Xt=class{#t;#e=new P("Kernels");#n=ft("Filter",()=>this.update({}));#s;#i;controls=[this.#n];constructor(t){this.#t=t,this.#s=new st(t,this),this.element=d("div","",this.#e.element,this.#s.element)}update(t){let e=this.#t,{profile:s}=e;this.#s.follow(t,!0);let n=this.#n.value.toLowerCase().split(/\s+/),o=[...hs(s)].flatMap(([m,g])=>{let u=s.kernels.parts(m);if(!u.length)return[];let[w]=u,b=s.place(w),k=["name","scope","phase"],[x,v,y]=k.map(j=>s.text(j,w)),[$,E]=[s.label(w),b?`${b.label} ${b.code}`:""],W=[$,x,v,y,E].join(" ").toLowerCase(),z={work:g,sites:u,place:b,label:$,name:x,scope:v,phase:y,line:E};return n.every(j=>W.includes(j))?[z]:[]}),{meanings:i}=Vt(s),a=ut in i,l=this.#i;l&&o.sort((m,g)=>(g.work[l]||0)-(m.work[l]||0));let c=o.map(({work:m,sites:g,place:u,label:w,name:b,scope:k,phase:x,line:v})=>({marked:g.some(y=>e.matches?.[y]),choose:()=>e.toggle({name:b,place:u},this),cells:()=>[...Object.values(ds(m)),...a?[m.bound>=1?`\u2265${S(m.bound)}`:""]:[],d("span",{title:`${w} ${b}`},w,b!==w&&d("span","muted",`  ${b}`)),...[k,x,v].map(y=>d("span",{title:y},y))]})),p=[this.#o("flops","FLOPs","number wide",i.FLOPs),this.#o("moved","moved","number","The bytes that it reads and writes in one call"),this.#o("runs","runs","number short optional","In one call, on all devices"),...a?[this.#o("bound",ut,"number wide optional","A lower bound: all its runs in one call take longer")]:[],{title:"name",style:"code described"},{title:"scope",style:"code minor optional"},{title:"phase",style:"code minor optional phase"},{title:"line",style:"code place"}],f=this.#n.value?"Nothing matches the filter.":"The program has none.";this.#e.show(p,c,f),t.pick&&t.origin!==this&&this.#e.reveal(c.findIndex(m=>m.marked))}#o(t,e,s,n){return{title:e,style:s,meaning:n,sort:()=>{this.#i=this.#i===t?void 0:t,this.update({})},sorted:this.#i===t?"descending":void 0}}};function Vt(r){return r.data.inspection}function Wt({work:r}){return r?.share??0}function Ut({file:r,row:t}){return{file:r,line:t.line}}function hs(r){let{site:t,flops:e,moved:s,runs:n,bound:o}=Vt(r).kernels,i=a=>({flops:e[a],moved:s[a],runs:n[a]<0?NaN:n[a],bound:o[a]});return new Map(Array.from(t,(a,l)=>[a,i(l)]))}function Hn(r,t,e){let s={flops:0,moved:0,runs:0,bound:0};for(let a of e){let{flops:l=NaN,moved:c=NaN}=r.get(t.kernels.kernelOf(a))??{};s.flops+=l*t.sites.part[a],s.moved+=c*t.sites.part[a]}let n=e.some(a=>t.kernels.parts(t.kernels.kernelOf(a)).some(l=>t.place(l)!==t.place(a))),{flops:o,moved:i}=ds(s,n?"~":"");return[o,i]}function ds({flops:r,moved:t,runs:e},s=""){let n=(o,i)=>Number.isNaN(o)?"unknown":o?s+i(o):"";return{flops:n(r,o=>it(o,"FLOP")),moved:n(t,F),runs:n(e,M)}}var ps=`.buffers .needs {
  margin: 4px 0;
}
.buffers .area {
  position: relative;
  height: 130px;
  border-bottom: 1px solid var(--rule);
  cursor: crosshair;
}
.buffers svg {
  display: block;
  width: 100%;
  height: 100%;
}
.buffers .has-pick g {
  opacity: 0.45;
}
.buffers .picked {
  fill: currentcolor;
  opacity: 0.7;
}
.buffers .total {
  position: absolute;
  width: 100%;
  border-bottom: 1px dashed var(--muted);
  color: var(--muted);
  font-size: 11px;
  pointer-events: none;
}
.buffers .position {
  position: absolute;
  top: 0;
  height: 100%;
  border-left: 1px solid;
  pointer-events: none;
}
.buffers .phases {
  display: flex;
  color: var(--muted);
  font-size: 11px;
  text-align: center;
}
.buffers .phases span {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.buffers .phases span + span {
  flex: 1;
  border-left: 1px solid var(--rule);
}
.buffers .legend {
  margin: 4px 0;
}
.buffers .row > .place {
  width: 130px;
}
.buffers .row > .minor {
  flex-grow: 1.3;
}
.controls button:disabled {
  opacity: 0.5;
  cursor: default;
}
`;var Dn=1.14,fs=20,Yt=class{at=0;#t;#e=1;#n=ot("path",{class:"picked"});#s=d("div","position");#i=d("div","phases");#o;#r;constructor(t,e,s){this.#r=s,this.#o=d("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=d("div","schedule",this.#o,this.#i)}draw(t,e,s,n=t.positions[t.peak]){this.#t=t;let o=t.positions.length,i=Array.from(t.positions,()=>0),a=t.levels.map(m=>i=i.map((g,u)=>g+m[u]));this.#e=Dn*Math.max(e,i[t.peak],1);let l=a.map((m,g)=>ot("path",{d:this.#c(m),fill:s[g].colour})),c={viewBox:`0 0 ${o} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;O(this.#o,ot("svg",c,ot("g",{},...l.reverse()),this.#n),d("div",{class:"total",style:h},F(e)),this.#s),this.#o.ariaValueMax=`${t.count}`;let p=d("span",{style:`width:${100*t.turn/o}%`},"forward pass");O(this.#i,...t.turn?[p,d("span","","backward pass")]:[]);let f=Array.from(t.positions,m=>Math.abs(m-n));this.#a(f.indexOf(Math.min(...f)))}focus(){this.#o.focus({preventScroll:!0})}mark(t){this.#n.setAttribute("d",t?this.#c(t):""),this.#o.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#s.style.left=`${100*(this.at+.5)/e.length}%`,this.#o.ariaValueNow=`${e[this.at]+1}`,this.#o.ariaValueText=`op ${M(e[this.at]+1)} of ${M(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#o.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-fs,PageDown:fs},Home:-1/0,End:1/0}[t.key];s===void 0||q(t)||(C(t),this.move(this.at+s))}};function yt({rows:r,outside:t},e){let s=[];for(let{name:n,parent:o,isMember:i}of r){let a=s[i?r[o].parent:o];s.push(a?`${a}/${e[n]}`:e[n]||t)}return s}function ms({layers:r,strings:t},e){let s=e&&r?.rows[yt(r,t).indexOf(e)];if(!s)return new Set;let n=new Set(s.scopes);r.parent.forEach((a,l)=>n.has(a)&&n.add(l));let{site:o,scope:i}=r.pieces;return new Set(o.filter((a,l)=>n.has(i[l])))}function us(r,t){let e=r.split("/");return t.split("/").every((s,n)=>{let[,o,i]=/^(.*?)\d+…\d+(\D*)$/.exec(s)??[],[,a,l]=/^(.*?)\d+(\D*)$/.exec(e[n]??"")??[];return e[n]===s||o!==void 0&&o===a&&i===l})}function gs({profile:r,totals:t,matches:e},s){let{parent:n,pieces:o,flops:i,measure:a}=s,{sites:l,data:c}=r,h=Array.from({length:n.length+1},()=>Ae(s,[])),p=m=>h[m<0?n.length:m];o.site.forEach((m,g)=>{let u=p(o.scope[g]),w=v=>t.amounts[v][m]/(l[v][m]||1),[b,k]=[o.device[g]*w("device"),o.host[g]*w("host")];u.device[o.phase[g]]+=b,u.rough+=o.rough[g]*w("device"),u.host+=k,u.isUnseen||=t.amounts.unseen[m]>0||!c.hasKernels,u.isMatched||=!!e?.[m];let x=l.place[m];u.byPlace.set(x,(u.byPlace.get(x)??0)+(a==="host"?k:b))});let f=s.phases.length+1;i?.forEach((m,g)=>h[Math.floor(g/f)].flops[g%f]=m);for(let m=n.length;m--;)ws(p(n[m]),h[m]);return h}function Ae({phases:r},t){let e=()=>Array(r.length+1).fill(0),s={isUnseen:!1,isMatched:!1},n={device:e(),flops:e(),rough:0,host:0,byPlace:new Map,...s};for(let o of t)ws(n,o);return n}function ws(r,t){t.device.forEach((e,s)=>r.device[s]+=e),t.flops.forEach((e,s)=>r.flops[s]+=e),r.rough+=t.rough,r.host+=t.host,r.isUnseen||=t.isUnseen,r.isMatched||=t.isMatched;for(let[e,s]of t.byPlace)r.byPlace.set(e,(r.byPlace.get(e)??0)+s)}function vt(r,t,e){let[{places:s,strings:n},{name:o}]=[r.profile.data,r.selection];return r.hasLine?r.isPicked(s[t.place[e]]):!!(o&&us(n[t.scope[e]],o))}function $t(r,t,e=[...r.first.keys()]){let s=r.positions[t];return e.filter(n=>r.first[n]<=s&&s<=r.last[n]).sort((n,o)=>(r.bytes[o]||0)-(r.bytes[n]||0))}function qt(r,t){return r.levels.reduce((e,s)=>e+s[t],0)}function at(r,t){return t.reduce((e,s)=>e+(r.bytes[s]||0),0)}function Jt(r,t,e){return`${e[r.shape[t]]} ${e[r.op[t]]}`}var[bs,xs,Wn]=[0,1,4],ys=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],Zt=class{#t;#e;#n;#s=0;constructor(t,e,s){this.#t=t,this.#e=e,this.#n=s}get#i(){return this.#t.profile.data}at(t,e,s,n){this.#s=e;let o=$t(t,s),i=n==="nothing"?o.map(l=>this.#l(t,l,0)):this.#o(t,o,n).flatMap(l=>this.#c(t,l,0)),a=qt(t,s)-at(t,o);if(a>=1){let l=()=>[...this.#p(a),"","","smaller buffers","",""];i.push({cells:l,style:"muted"})}return i}#o(t,e,s){let n=e.filter(a=>t.band[a]===bs),o=e.filter(a=>t.band[a]!==bs),i=[{key:"arguments",name:"arguments",buffers:n}];if(s==="line")for(let a of R(o,l=>t.place[l]).values()){let l=this.#i.places[t.place[a[0]]];i.push({key:`line ${l?.file}:${l?.line}`,place:l,buffers:a})}else{let a=o.filter(l=>!this.#a(t,l).length);i.push(...this.#r(t,o,0)),i.push({key:"no layer",name:"(in no layer)",buffers:a})}return ks(t,i)}#r(t,e,s){let n=e.filter(o=>this.#a(t,o).length>s);return[...R(n,o=>this.#a(t,o)[s]).values()].map(o=>{let[i,...a]=o.map(f=>this.#a(t,f)),l=i.findIndex((f,m)=>a.some(g=>g[m]!==f)),c=i.slice(0,l<0?void 0:l),h=c.slice(s).join("/"),p=c.join("/");return{key:`layer ${p}`,name:h,path:p,buffers:o,parts:c.length}})}#a(t,e){return this.#i.strings[t.scope[e]].split("/").filter(Boolean)}#c(t,{key:e,name:s,path:n,place:o,buffers:i,parts:a=1/0},l){let c=this.#n.row(e,l,!0,l===0&&a<1/0),f={...c,cells:()=>{let u=s??(o?.code||"(no source)"),w=d("span","muted",`  ${J(i.length,"buffer")}`),b=i.map(k=>this.#i.strings[t.scope[k]]);return[...this.#h(t,i),[X(c),d("span",{title:u},u),w],s?"":Un(b),o?.label]},choose:()=>{let{layers:u,strings:w}=this.#i,b=n&&u&&yt(u,w).includes(n);o||b?this.#t.toggle({place:o,name:n},this.#e):c.toggle?.()},marked:i.some(u=>vt(this.#t,t,u))};if(!c.open)return[f];let m=ks(t,this.#r(t,i,a)),g=i.filter(u=>this.#a(t,u).length<=a);return[f,...m.flatMap(u=>this.#c(t,u,l+1)),...g.map(u=>this.#l(t,u,l+1))]}#l(t,e,s){let{places:n,strings:o}=this.#i,i=n[t.place[e]];return{cells:()=>{let[c,h]=[o[t.phase[e]],o[t.scope[e]]],p=t.band[e]===Wn?"not written yet":c!=="forward"&&c;return[...this.#h(t,[e]),[X({depth:s}),`${Jt(t,e,o)} `,p&&d("span","tag",p)],d("span",{title:h},h),i&&d("span",{title:i.code},`${t.inferred[e]?"~":""}${i.label}`)]},depth:s,choose:i&&(()=>this.#t.toggle({place:i},this.#e)),marked:vt(this.#t,t,e)}}#h(t,e){let s=l=>e.filter(c=>t.band[c]===l),n=this.#i.buffers?.bands??[],o=n.map((l,c)=>at(t,s(c))),i=n.map(({colour:l},c)=>{let h=`width:${100*o[c]/(this.#s||1)}%;background:${l}`;return o[c]>0&&d("i",{style:h})});return[...e.some(l=>!Number.isNaN(t.bytes[l]))?this.#p(at(t,e)):["unknown",""],d("div","meter",...i),o[xs]?F(o[xs]):""]}#p(t){return[F(t),I(t,this.#s)]}};function ks(r,t){return t.filter(({buffers:e})=>e.length).sort((e,s)=>at(r,s.buffers)-at(r,e.buffers))}function Un(r){let[t,...e]=new Set(r.filter(Boolean));return e.length?`${t} and ${M(e.length)} more`:t}var Gn=4,Qt=class{#t=D("program",[],()=>this.update({}));#e=D("group by",["line","layer","nothing"],()=>this.#m());#n=N("Peak","Go back to the peak",()=>{this.#l.focus(),this.#l.move(this.#d?.peak??0)});rangeHint="A program's buffers are the same in any range.";#s=d("div","needs");#i=d("div","legend");#o=d("div");#r=new P("Buffers","treegrid");#a;#c;#l;#h;constructor(t,e){this.#c=t,this.#h=new Zt(t,this,new G(()=>this.#m())),this.#l=new Yt(e,n=>this.#k(n),()=>this.#m()),this.controls=[this.#t.element,this.#e.element,this.#n];let s=[this.#s,this.#l.element,this.#i,this.#r.element];this.element=d("div","buffers",...s,this.#o)}get#p(){return this.#c.profile.data}get#d(){return this.#a?.plan??void 0}get#f(){return this.#p.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#p.buffers?.programs??[],{select:n,element:o}=this.#t;if(n.length!==s.length){let l=s.map(c=>d("option",{},`${c.name} (${F(c.total)})`));O(n,...l)}o.hidden=s.length<2;let i=t&&e!==this;if(i&&!this.#u(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#u(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#a&&this.#b(s[n.selectedIndex]),this.#x(i);let a=this.#m();i&&this.#r.reveal(a.findIndex(l=>l.marked)),this.#c.askForDetail()}#b(t){let e=t.name===this.#a?.name?this.#d?.positions[this.#l.at]:void 0,{plan:s,total:n,headline:o,remarks:i}=this.#a=t;O(this.#s,o),O(this.#o,...i.map(a=>d("div","hint",...A(a)))),this.#l.element.hidden=this.#i.hidden=this.#r.element.hidden=!s,s&&this.#l.draw(s,n,this.#f,e)}#x(t){let e=this.#d,s=this.#u(e);if(!e||!s.length)return this.#l.mark(void 0);let n=Array.from(e.positions,(o,i)=>at(e,$t(e,i,s)));this.#l.mark(n),t&&!n[this.#l.at]&&this.#l.move(n.indexOf(Math.max(...n)))}#u(t){return t?[...t.place.keys()].filter(e=>vt(this.#c,t,e)):[]}#m(){let[t,{at:e}]=[this.#d,this.#l];if(!t)return[];this.#n.disabled=e===t.peak;let s=this.#f.map(({name:o},i)=>t.levels[i].some(Boolean)&&d("span","",this.#w(i),`${o} ${F(t.levels[i][e])}`));O(this.#i,d("b","",this.#g(t,e)),...s);let n=this.#h.at(t,this.#a?.total??0,e,this.#e.select.value);return this.#r.show(ys,n,"Nothing is held here."),n}#k(t){let e=this.#d;if(!e)return[];let s=$t(e,t).slice(0,Gn);return[d("b","",this.#g(e,t)),...s.map(n=>{let o=d("span","muted",this.#p.places[e.place[n]]?.label),i=`${F(e.bytes[n])} ${Jt(e,n,this.#p.strings)} `;return d("span","",this.#w(e.band[n]),i,o)})]}#g(t,e){let s=`op ${M(t.positions[e]+1)} of ${M(t.count)}`;return`${F(qt(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#w(t){return rt(this.#f[t].colour)}};var vs=`.compiles .legend {
  margin: 2px 0 4px;
  font-size: 12px;
}
.compiles .row > .number {
  width: 66px;
}
.compiles .row > .bar {
  width: 130px;
}
.compiles .summary .code {
  color: var(--muted);
  font-family: inherit;
}
.compiles .copies {
  color: inherit;
  font-weight: 600;
}
.compiles .code .link {
  padding: 0 2px;
  border: 0;
  line-height: inherit;
}
@container (max-width: 760px) {
  .compiles .row > .bar {
    width: 44px;
  }
  .compiles .row > .number {
    width: 60px;
    padding-left: 0;
  }
}
`;var te=["tracing","lowering","XLA"],[Re,Ne]=["persistent cache","stage unknown"],Vn=.02,Te=.2,Yn=2,ee=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tones(){let{python:t,dispatch:e,compile:s,transfer:n,span:o}=this.#t.profile.data.tones;return{tracing:t,lowering:e,XLA:s,[Re]:n,[Ne]:o}}items(t,e){let s=B(t.map(h=>h.total))+(e?.total??0),n=t.filter(h=>h.isEager&&h.total<Vn*s),o=new Set(n.length>1?n:[]),i=B([...o].map(h=>h.total)),a=Math.max(t[0]?.total??0,i,e?.total??0),l=(h,p)=>this.#s(h,a,!p&&h.total>=Te*s),c=t.filter(h=>!o.has(h)).map(l);if(o.size){let h=t.filter(m=>!o.has(m)&&m.total>i).length,p=`${M(o.size)} small compiles of eager ops`,f=()=>this.#n([...o],a,B([...o].map(qn)));c.splice(h,0,Le("eager",f,p,[...o].map(l),!1))}if(e){let h=`${J(e.count,"smaller compile")}, not listed here`,p=()=>this.#n([e],a,0);c.push({...Le("rest",p,h,[],!1),choose:()=>this.#t.askForDetail()})}return c}#n(t,e,s){let n=te.map((i,a)=>{let l=t.map(c=>c.stages[a]);return l.some(c=>c<0)?"unknown":B(l)>0&&S(B(l))});return[S(B(t.map(i=>i.total))),L(this.tones,Pe(t),e),...n,s>0&&M(s)]}#s(t,e,s){let n=this.#t,{places:o,strings:i,timeline:a}=n.profile.data,[l,c]=[i[t.name],`${t.start} ${t.end}`],h=o[t.callers.at(-1)??-1],[p,,f]=t.stages,m=(x,v)=>["",L(this.tones,{tracing:x},p),(v?"~":"")+S(x),"","",""],g=x=>{let v=L({ops:this.tones.XLA},{ops:x},t.ops,M),y=f>0&&!t.isCached&&S(f*x/t.ops),E=y&&x<t.ops&&d("span",{class:"muted",title:"An estimate: XLA's time, shared by the number of ops"},`~${y}`);return["",v,"","",E,M(x)]},u=[{text:"Tracing, by line",parts:t.tracing,whole:p,numbers:m},{text:"Ops, by the function that wrote them",parts:t.size,whole:t.ops,numbers:g}].map(({text:x,parts:v,whole:y,numbers:$},E)=>{let W=v.map(H=>this.#o(H,c+x,y,$)),j=(E?t.total-p:p)>=Te*t.total||!t.tracing.length||!t.size.length;return Le(c+x,()=>$(y,!1),x,W,j)});p<t.total/2&&u.reverse();let w=x=>{C(x),n.selectRange([t.start,t.end],this.#e)},b="Select the time of this compile",k={type:"button",class:"link",title:b,"aria-label":b,onclick:w};return{key:c,numbers:()=>this.#n([t],e,t.ops),label:()=>[d("b","",`${l} `),...t.tags.map(x=>d("span","tag",i[x])),t.saved>0&&d("span","tag",`saved \u2265${S(t.saved)}`),a.end>0&&d("button",k,"\u2194"),h&&d("span","muted",` ${h.label} `),h?.code],children:u.filter(x=>x.children.length),startsOpen:s,marked:this.#i(t,l),choose:()=>n.toggle(h?.line?{place:h}:{name:l},this.#e)}}#i(t,e){let s=this.#t,n=s.selection.name,o=t.callers.some(i=>s.isPicked(s.profile.data.places[i]));return s.hasLine?o&&[void 0,e].includes(n):n===e}#o(t,e,s,n,o=0,i=0){let a=this.#t,{places:l,strings:c}=a.profile.data,[h,p,f]=[l[t.place],c[t.name],c[t.library]],m=`${e}/${t.isFunction?p:""} ${h.label}`,g="How often this jitted function was written into the program",w={class:"tag copies",title:"About how often the same stack wrote these ops, as a Python loop does"},b=f?i+1:0,k=t.isLine&&!f;return{key:m,numbers:()=>n(t.amount,t.isEstimate),label:()=>[f&&d("span","tag",f),t.isFunction&&d(f?"span":"b","",`${p} `),t.copies>1&&d("span",{class:"tag copies",title:g},`\xD7${M(t.copies)}`),t.repeats>o&&d("span",w,`~\xD7${M(t.repeats)}`),(t.isLine||f)&&d("span","muted",`${h.label} `),k&&h.code],children:t.children.map(x=>this.#o(x,m,s,n,t.repeats,b)),startsOpen:t.amount>=Te*s&&b<=Yn,style:f?"library":"",marked:k&&a.isPicked(h),choose:f?void 0:()=>a.toggle({place:h},this.#e)}}};function Le(r,t,e,s,n){return{key:r,numbers:t,label:()=>[e],children:s,startsOpen:n,style:"summary"}}function Pe(r){let t=Object.fromEntries([...te,Re,Ne].map(e=>[e,0]));for(let{total:e,stages:s,isCached:n}of r)(n?[...te.slice(0,-1),Re]:te).forEach((i,a)=>t[i]+=Math.max(s[a],0)),s.every(i=>i<=0)&&(t[Ne]+=e);return t}function qn(r){return Math.max(r.ops,0)}var se=class{#t;#e;#n=new P("Compiles","treegrid");#s=d("div","legend");#i=d("div","hint");#o=new G(()=>this.update({}));controls=[];rangeHint="A compile that reaches into the range is shown whole.";element=d("div","compiles",this.#s,this.#n.element,this.#i);constructor(t){this.#t=t,this.#e=new ee(t,this)}update(t){let{range:e,profile:s}=this.#t,n=s.data.compiles;if(!n)return;n.isCut&&this.#t.askForDetail();let o=n.builds.filter(({start:u,end:w})=>!e||u<e[1]&&w>e[0]),i=e||!n.rest.count?void 0:n.rest,a=this.#e.items(o,i),l=t.pick&&t.origin!==this?this.#a(a):void 0,c=[],h=-1,p=(u,w)=>{let{key:b,numbers:k,label:x,children:v,startsOpen:y,style:$,marked:E,choose:W}=u,z=this.#o.row(b,w,v.length>0,y),j=()=>[...k(),[X(z),...x()]];u===l&&(h=c.length),c.push({...z,cells:j,style:$,marked:E,choose:W??z.toggle}),z.open&&v.forEach(H=>p(H,w+1))};a.forEach(u=>p(u,0));let[f,...m]=Object.entries(n.meanings).map(([u,w])=>{let b=u==="function"?"code":"number";return{title:u,meaning:w,style:u==="lowering"?`${b} optional`:b}}),g=[{...f,style:"number strong"},{title:"",style:"bar"},...m];this.#n.show(g,c,"Nothing was compiled in this range."),l&&this.#n.reveal(h),this.#r(i?[...o,i]:o,n.remarks)}#r(t,e){let s=this.#e.tones,n=Object.entries(Pe(t)).filter(([,o])=>o>0);O(this.#s,...n.map(([o,i])=>d("span","",rt(s[o]),`${o} ${S(i)}`))),O(this.#i,...A(e.join(" ")))}#a(t){for(let e of t){if(e.marked)return e;let s=this.#a(e.children);if(s)return this.#o.open(e.key),s}}};var $s=`.row > .number.wide {
  width: 96px;
}
.row > .largest {
  width: 112px;
  padding-left: 12px;
  color: var(--muted);
}
`;var Os=`.row > .code.described {
  flex-grow: 6;
}

/* An opened line */
.row.kernel-row > .code {
  padding-left: 40px;
}
.kernel-row .code {
  font-size: 11px;
}
.kernel-row .tag {
  margin: 0 0 0 8px;
}
.kernel-row .link {
  padding: 0;
}
.row.row.kernel-row.shown {
  background: var(--wash);
  box-shadow: inset 3px 0 var(--accent);
}
.kernel-pane {
  margin-top: 6px;
  padding: 6px 10px;
  border: 1px solid var(--rule);
  border-left: 3px solid var(--accent);
  border-radius: 4px;
}
.kernel-pane .heading {
  overflow-wrap: anywhere;
}
.kernel-pane .heading b {
  margin-right: 10px;
  font-family: var(--mono);
}
.kernel-pane .sharers {
  display: flex;
  flex-wrap: wrap;
  gap: 0 10px;
}
.kernel-pane .link {
  margin-right: 4px;
}
.kernel-pane .sharers .picked {
  background: var(--chosen);
}
.kernel-pane .ops {
  max-height: 227px;
  overflow: auto;
}
.kernel-pane table {
  width: 100%;
  border-collapse: collapse;
  font: inherit;
  font-variant-numeric: tabular-nums;
}
.kernel-pane :is(th, td) {
  padding: 0 6px;
  text-align: left;
  white-space: pre;
}
.kernel-pane th {
  position: sticky;
  top: 0;
  background: var(--paper);
  color: var(--muted);
  font-family: inherit;
  font-size: 11px;
  font-weight: normal;
}
.kernel-pane .figure {
  text-align: right;
}
.kernel-pane .last {
  width: 100%;
  min-width: 90px;
  max-width: 0;
  overflow: hidden;
  text-overflow: ellipsis;
}
.kernel-pane .shape {
  max-width: min(220px, 22cqw);
  overflow: hidden;
  text-overflow: ellipsis;
}
.kernel-pane .meter {
  width: 60px;
}
.kernel-pane summary {
  padding-left: 6px;
}
.kernel-pane pre {
  max-height: 260px;
  margin: 0;
  padding: 6px;
  overflow: auto;
  border-radius: 4px;
  background: var(--wash);
  font: 11px/1.4 var(--mono);
}

/* Its neighbours */
.kernel-graph {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 28px minmax(0, 1fr) 28px minmax(0, 1fr);
  max-width: 1000px;
  margin: 6px 0;
}
.kernel-graph svg {
  width: 28px;
  fill: none;
  stroke: var(--muted);
}
.kernel-graph .side {
  display: flex;
  flex-direction: column;
  justify-content: center;
}
.kernel-graph .node {
  display: flex;
  flex-direction: column;
  justify-content: center;
  height: 36px;
  margin: 3px 0;
  padding: 0 6px;
  border: 1px dashed var(--rule);
  border-radius: 4px;
  font: 11px/15px var(--mono);
  text-align: left;
  white-space: nowrap;
}
.kernel-graph .node span {
  max-width: 100%;
  overflow: hidden;
  text-overflow: ellipsis;
}
.kernel-graph button.node {
  border-style: solid;
  color: var(--accent);
}
.kernel-graph .centre {
  border: 1px solid var(--accent);
  background: var(--chosen);
}
`;var Ms=`.layers .row > .work {
  width: 92px;
}
.layers .row > .recomputed {
  min-width: 78px;
}
.layers .where {
  margin-left: 10px;
  font-size: 11px;
}
`;var to=.1,eo=.1,so=["device","dispatch","compile","span"],ne=class{#t;#e=new P("Layers","treegrid");#n=new G(()=>this.update({}));#s=new Set;controls=[];#i=d("div","hint");element=d("div","layers",this.#e.element,this.#i);constructor(t){this.#t=t}update(t){let e=this.#t,{layers:s,strings:n,places:o}=e.profile.data;if(!s)return;let[i,a]=[yt(s,n),gs(e,s)],l=a[s.parent.length],c=R([...s.rows.keys()],b=>s.rows[b].parent),h=i.indexOf(e.selection.name??""),p=t.pick&&t.origin!==this;p&&this.#o(h,s.rows,i);let f=this.#a(s,l),m=[],g=(b,k)=>{let[x,v]=[s.rows[b],i[b]],y=Ae(s,x.scopes.map(K=>a[K]));if(e.totals.isRange&&!y.host&&!B(y.device))return!1;let $=R(c.get(b)??[],K=>s.rows[K].isMember),E=$.get(!0)?.length,W=this.#s.has(v)||!$.has(!1),z=$.get(W)??[],j=gt(s,y)>to*gt(s,l),H=h<0&&y.isMatched,ct=!x.isMember&&$.has(!1)&&(j||H),T=this.#n.row(v,k,z.length>0,ct),[U]=[...y.byPlace].reduce((K,V)=>V[1]>K[1]?V:K,[-1,0]),Y={...T,choose:()=>e.toggle({name:v},this),cells:()=>[...f.map(({cell:K})=>K(y)),[X(T),d("span",{title:v,class:n[x.name]?"":"muted"},n[x.name]||v),x.copies>1&&d("span","where",`\xD7${x.copies}`),E?this.#r(v,E,$.has(!1)):void 0,d("span",{class:"muted where",title:o[U]?.code},o[U]?.label)]]};m.push(Y);let tt=(T.open?z:[]).filter(K=>g(K,k+1)).length>0;return Y.marked=h<0?y.isMatched&&!tt:b===h,Y.marked||tt};for(let b of c.get(-1)??[])g(b,0);let w=[...f,{title:"layer",style:"code",meaning:"Each includes those beneath it. Its costliest line follows its name."}];this.#e.show(w,m,"No layer ran in this range."),O(this.#i,...A(s.summed)).hidden=s.rows.every(b=>b.copies<2),p&&this.#e.reveal(m.findIndex(b=>b.marked))}#o(t,e,s){for(;t>=0&&e[t].parent>=0;t=e[t].parent){let n=s[e[t].parent];this.#n.open(n),e[t].isMember?this.#s.add(n):this.#s.delete(n)}}#r(t,e,s){if(!s)return d("span","muted where",`${e} layers`);let n=this.#s.has(t),o=n?"Sum these layers":"Show these layers one by one",i=()=>{this.#s.delete(t)||this.#s.add(t),this.#n.open(t),this.update({})},a=N(n?"fold":`show all ${e}`,o,i,"link where");return a.addEventListener("click",l=>l.stopPropagation()),a}#a(t,e){let{totals:s,profile:n}=this.#t,{measure:o,phases:i}=t,a=w=>o==="flops"?w.flops:w.device,l=w=>Number.isNaN(w)?"unknown":w>0&&it(w,"FLOP"),c=(w,b)=>{let k=w.isUnseen||w.rough>eo*B(w.device);return b>0&&(s.lacksKernels?"\u2265":k?"~":"")+S(b)},h={device:{title:"device",style:"number",meaning:"Time in kernels. One that fuses several layers is shared by an estimate (~).",cell:w=>c(w,B(w.device))||w.isUnseen&&"unknown"},host:{title:"host",style:"number",meaning:"Time inside the JAX calls that the layer made",cell:({host:w})=>w>0&&S(w)},flops:{title:"FLOPs",style:"number work",meaning:"Of all calls",cell:w=>l(B(w.flops))}},p=Object.fromEntries([...i,o].map((w,b)=>[w,n.data.tones[so[b]]])),f=w=>o==="host"?{host:w.host}:Object.fromEntries([...i,o].map((b,k)=>[b,a(w)[k]])),m=o==="flops"?w=>it(w,"FLOP"):S,g=[...i.keys()].filter(w=>a(e)[w]),u=[o==="host"&&B(e.device)>0&&h.device,o==="device"&&no(t)&&h.host,o!=="flops"&&t.flops?.some(Boolean)&&!s.isRange&&h.flops];return[{...h[o],style:`${h[o].style} strong`},{title:"",style:"share",cell:w=>gt(t,w)>0&&I(gt(t,w),gt(t,e))},{title:"",style:"bar optional",cell:w=>L(p,f(w),gt(t,e),m)},...(g.length>1?g:[]).map(w=>({title:i[w],style:`number ${i[w]} ${o==="flops"?"work":""}`,cell:b=>o==="flops"?l(b.flops[w]):c(b,b.device[w])})),...u.flatMap(w=>w?[{...w,style:`${w.style} optional`}]:[])]}};function gt({measure:r},t){return r==="host"?t.host:B(t[r].map(e=>e||0))}function no({pieces:r,rows:t}){let e=t.find(({name:s})=>!s)?.scopes[0];return r.host.some((s,n)=>s>0&&r.scope[n]!==e)}var Ss=`.loops .row > .share {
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
`;var io=.1,ro={time:"number strong",share:"share","a pass":"number optional"},oe=class{#t;#e=new P("Loops","treegrid");#n=d("div","hint");#s=new G(()=>this.update({}));controls=[];rangeHint="Loops are summed over the whole profile, not the range.";element=d("div","loops",this.#e.element,this.#n);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#i(s.rows),i=t.pick&&t.origin!==this?n.find(({row:f})=>this.#r(f)):void 0;for(let f=i?.parent;f;f=f.parent)this.#s.open(f.key);let a=[],l=n.filter(({parent:f})=>!f).reverse();for(let f;f=l.pop();)a.push(f),this.#o(f,n[0]).open&&l.push(...[...f.children].reverse());let c=Object.entries(s.meanings).map(([f,m])=>({title:f,meaning:m,style:ro[f]??`number ${f}`})),h=c.findIndex(({title:f})=>f==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let p=a.map(f=>this.#a(f.row,this.#o(f,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],p,"There are no loops."),i&&this.#e.reveal(a.indexOf(i)),O(this.#n,...s.remarks.map(f=>d("div","",...A(f))))}#i(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(o=>{let i=n[o.depth-1],a=[i?.key,s[o.place]?.label,e[o.detail]].join(),l=i?i.weight*o.share:1,c={row:o,key:a,weight:l,parent:i,children:[]};return i?.children.push(c),n[o.depth]=c})}#o(t,e){let{row:s,parent:n,weight:o,key:i,children:a}=t,l=(n?o:s.share)>io||t===e;return this.#s.row(i,s.depth,a.length>0,s.what==="loop"&&l)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:o}=e.selection;return o!==void 0?t.kernel>0&&s[t.kernel]===o:t.what!=="op"&&e.isPicked(n[t.place])}#a(t,e,s){let n=this.#t,{strings:o,places:i,tones:a}=n.profile.data,l=i[t.place],c=t.what==="op"&&o[t.kernel]||void 0;return{...e,cells:()=>{let p=A(o[t.text]),f=t.tags.map(w=>d("span","tag",w)),m=l&&d("span","muted",`${l.label} `),g={loop:()=>[d("b","",...p," "),...f,m,l?.code],line:()=>l?[m,l.code]:[d("span","muted","no line")],op:()=>[...p," ",...f,d("span","muted",o[t.detail])],rest:()=>[d("span","muted",...p)]}[t.what](),u=[o[t.text],o[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,s),L(a,{device:Math.min(t.share,1)},1,w=>I(w,1)),...t.cells.slice(s),[X(e),d("span",{title:u},...g)]]},style:`is-${t.what}`,marked:this.#r(t),choose:l||c?()=>n.toggle({place:l,name:c},this):void 0}}};var Es=[$s,Os,Ss,Ms,ps,vs],As=[{name:"Loops",document:"loops",View:oe},{name:"Layers",document:"layers",View:ne},{name:"Buffers",document:"buffers",View:Qt},{name:"Compiles",document:"compiles",View:se},{name:"Threads",document:"threads",View:Kt}];var Ie="data-lm-suppress-shortcuts";function Ts(r){let{host:t}=r;t.setAttribute(Ie,""),r.addEventListener("keydown",e=>{t.closest(".lm-Widget")&&(e.stopPropagation(),t.removeAttribute(Ie),t.dispatchEvent(new KeyboardEvent("keydown",e))||e.preventDefault(),t.setAttribute(Ie,""))})}function Ls(r,t){return r.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:o,rows:i,remarks:a})=>{let l=[...Object.entries(o),["line",""],["",""]],c=d("tr","",...l.map(([h,p])=>d("th",{title:p},h)));return d("section",{class:"panel","aria-label":e},d("div","",d("b","",`${e} `),d("span","muted",s)),n.length>0&&d("div","chart",...n.map(h=>ao(r,t,h))),i.length>0&&d("table","",c,...i.map(h=>lo(r,h))),...a.map(h=>d("div","hint",...A(h))))})}function ao(r,t,{height:e,tone:s,label:n,start_ns:o,end_ns:i}){let a=()=>r.range?.[0]===o&&r.range[1]===i,l=`height:${100*e}%;background:${r.profile.data.tones[s]}`,c=d("span",{role:"img","aria-label":n,onclick:()=>r.selectRange(a()?void 0:[o,i]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},d("i",{style:l}));return r.listeners.add(()=>c.classList.toggle("marked",a())),c}function lo(r,{numbers:t,text:e,place:s}){let n=s?.line?N(s.label,s.file,()=>r.toggle({place:s}),"link"):s&&d("span","link muted",s.label),o=d("tr",s?"":"muted",...t.map(i=>d("td","",i)),d("td","",...A(e)),d("td","",n),d("td","",d("code",{title:s?.code},s?.code)));return r.listeners.add(()=>o.classList.toggle("marked",r.isPicked(s??void 0))),o}var Rs=`:host {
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
[role="tablist"] {
  white-space: normal;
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
.manual-link {
  padding: 0;
  border: 0;
  background: none;
  color: var(--accent);
  font: inherit;
  cursor: pointer;
}
.manual {
  padding: 4px 8px;
  border-left: 2px solid var(--rule);
}
.manual pre {
  margin: 6px 0 0;
  overflow-x: auto;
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
`;var _e=.1,ho=["python","compile","dispatch","transfer"];function Ns({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}var Fe=(r,t)=>r.compile[t]>0&&!r.host[t],ie=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#n=!1;#s=!1;#i=!1;#o=!1;#r;constructor(t,e,s,n,o=!1){let{amounts:i}=this.#r=e,a=0;for(let l of s){for(let m of ho)this.parts[m]+=i[m][l];this.parts.host+=i.unsplit[l];let c=e.isRange&&!t.data.isForeign;this.parts[c?"wait":"device"]+=i.waited[l],t.sites.nested[l]?a+=i.host[l]:this.host+=i.host[l];let h=t.kind(l);this.device+=i.device[l],this.calls+=h==="op"?i.count[l]:0,this.count+=i.count[l],this.bytes+=i.bytes[l];let p=n?t.sites.shared[l]:0,f=o&&Fe(t.sites,l);this.#t+=i[f?"compile":"inferred"][l],this.#t+=p*i.waited[l],this.#e+=i.rough[l]+p*i.device[l],this.#n||=i.unseen[l]>0,this.#s||=i.uncounted[l]>0,this.#i||=i.extrapolated[l]>0,this.#o||=h==="kernel"}this.host||=a,this.cost=Object.values(this.parts).reduce((l,c)=>l+c),this.#n||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#s)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],o=t==="count"||t==="bytes",i=o?this.#s:t==="device"&&this.#n;if(!n)return i?"unknown":"";let a={cost:e||this.#t>_e*n,host:e,device:i||this.#e>_e*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#i,bytes:this.#i}[t];return((t==="device"||o&&this.#o)&&s||o&&i?"\u2265":a?"~":"")+(t==="bytes"?F:o||t==="calls"?M:S)(n)}};function Ps(r,{amounts:t,isRough:e},s,n){let[o,i,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let f of s){let m=n==="kernel"?t.runs[f]:t.host[f];a+=m,r.kind(f)===n&&(l+=t.events[f],c+=t.roughRuns[f],t.events[f]?r.sites.shortest[f]<0?o=i=NaN:(o=Math.min(o,r.sites.shortest[f]),i=Math.max(i,r.sites.longest[f])):h+=m)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let p=n==="kernel"?c>_e*a:e;return[o,i]=[o+h/l,i+h/l],{min:o,mean:a/l,max:i,events:l,isEstimate:p}}var Is={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},po={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},Ot=class{#t;#e;#n;#s=()=>this.update({});#i=ft("Filter",this.#s);#o;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#n=new P(e==="ops"?"Ops":"Kernels");let o=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),i=Object.keys(Is[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&o.length&&!n.kind.includes(s.kinds.indexOf("op"))?o:["op",...o];this.#o=D("kind",e==="ops"?l:["kernel"],this.#s),this.#r=D("group by",i,this.#s),this.#a=e==="kernels"?new st(t,this):void 0,this.element=d("div","",this.#n.element,this.#a?.element),this.controls=[this.#r.element,this.#i],e==="ops"&&o.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=Is[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let o=this.#h(s,n),i=o.find(({heading:f,value:m})=>m&&f.title===this.#c.title),{value:a=()=>0,heading:l}=i??o[0],c=!i||this.#c.descending;n.sort((f,m)=>xo(a(f),a(m),c));let h=o.map(({heading:f,value:m})=>{let{title:g}=f;return{...f,sort:m&&(()=>{let b=!f.style.includes("number");this.#c={title:g,descending:f===l?!c:!b},this.update({})}),sorted:f===l?c?"descending":"ascending":void 0}}),p=n.map(f=>({cells:()=>o.map(({cell:m})=>m(f)),marked:f.sites.some(m=>e.matches?.[m]),choose:()=>e.toggle(this.#p(s,f),this)}));this.#n.show(h,p,this.#d()),t.pick&&t.origin!==this&&this.#n.reveal(p.findIndex(f=>f.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,o=this.#o.select.value,i=[o,...o==="op"?["kernel"]:[]].map(u=>n.indexOf(u)),{listed:a,send:l,launcher:c,kind:h}=s.sites,p=u=>o==="op"&&l[u]?c[u]:u,f=s.sitesWhere(u=>a[p(u)]&&i.includes(h[p(u)])),m=this.#i.value.toLowerCase().split(/\s+/);return[...R(f,u=>t.map(w=>_s(s,w,p(u))).join()).values()].map(u=>({sites:u,sum:e.sum(u,t.includes("place")),each:Ps(s,e.totals,u,o),texts:bo(s,t,p(u[0]))})).filter(({sum:u})=>!u.isEmpty).filter(({texts:u})=>m.every(w=>u.join(" ").toLowerCase().includes(w)))}#h(t,e){let{profile:s,totals:n}=this.#t,o=this.#o.select.value,{isForeign:i}=s.data,a=i&&!n.isRange?uo:{},l=!i&&["span","mark","callback"].includes(o),c=o==="kernel"?"device":n.isRange||l?"host":"cost",h=o==="op"?"calls":"count",p=e.reduce((w,{sum:b})=>Math.max(w,b[c]),0),f=(w,b="number")=>({heading:{title:w,style:b,meaning:mo[w],...a[w]},value:({sum:k})=>k.text(w)==="unknown"?NaN:k[w],cell:({sum:k})=>k.text(w)}),m=w=>({heading:{title:w,style:"number optional",meaning:o==="kernel"?fo:void 0},value:({each:b})=>b[w],cell:({each:b})=>b.events>0&&(b.isEstimate?"~":"")+S(b[w])}),g=o!=="kernel"&&!n.isRange;return[f(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:w})=>{let b=o==="kernel"?"device":l?o:"";return L(s.data.tones,b?{[b]:w[c]}:w.parts,p)}},c==="cost"&&f("host"),o==="op"&&f("device"),f(h,"number short"),g&&m("min"),m("mean"),g&&m("max"),e.some(({sum:w})=>w.bytes>0)&&o!=="op"&&f("bytes","number optional"),...t.map((w,b)=>{let k=b>0&&t.length>2&&e.every(({texts:x})=>!x[b]);return w==="name"&&t.length>2?wo(s):!k&&go(w,b,t.length>2)})].filter(w=>w!==!1)}#p(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(f=>!s.sites.send[f]||f===e[0]),p=new Set(h.map(f=>_s(s,c,f)));return p.size===1?[...p][0]:-1},{strings:o,places:i}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?i[n("callPlace")]:void 0;return{name:o[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=i[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:o[a]??(l?void 0:o[n("op")]),place:l}}#d(){let{profile:t,totals:e}=this.#t;return this.#i.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},fo="The length of one run on one device. ~ is estimated, as without the tracer's cost.",mo={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},uo={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function go(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:po[r]??r,style:n},value:({texts:o})=>o[t],cell:({texts:o})=>d("span",{title:o[t]},o[t]||(t?"":"(none)"))}}function wo(r){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[r.label(t),r.text("name",t)],o=n!==s&&d("span","muted",`  ${n}`);return d("span",{title:o?e[0]:n},s||"(none)",o)}}}function _s(r,t,e){return t==="does"?r.kernels.does(e)||r.sites.name[e]:r.sites[t][e]}function bo(r,t,e){return t.map(s=>{if(s==="does")return r.label(e);if(s==="name"&&t.length>2)return`${r.label(e)} ${r.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function xo(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?ko.compare(r,`${t}`):r-+t;return e?-s:s}var ko=new Intl.Collator("en",{numeric:!0});var yo="no package",Fs="all packages";function Cs(r){let{strings:t,trees:e}=r.original,o=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!o.length)return;let i=[yo,...o,...o.length>1?[Fs]:[]],{select:a,element:l}=D("include",i,()=>{r.include(o.filter(c=>[c,Fs].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function Ce(r,t){if(!t.length)return r;let{sites:e,strings:s}=r,n=r.trees.unfolded,o=n.steps.library.map(m=>t.includes(s[m])?0:m),i={...n,steps:{...n.steps,library:o}},a=new Int32Array(n.parent.length);n.step.forEach((m,g)=>{let u=!o[m]&&n.steps.place[m]>=0;a[g]=u?n.steps.place[m]:a[n.parent[g]]??-1});let l=Int32Array.from(n.ofSite,(m,g)=>a[m]>=0?a[m]:e.place[g]),c=m=>r.kinds[e.kind[m]]==="kernel",h=m=>c(m)&&e.launcher[m]>=0?e.launcher[m]:m,p=new Set(e.kernel.filter((m,g)=>l[m]!==l[g])),f=n.steps.place.filter((m,g)=>o[g]!==n.steps.library[g]);return{...r,sites:{...e,place:l,kernelPlace:l.map((m,g)=>l[e.kernel[g]]),callPlace:l.map((m,g)=>l[h(g)]),inferred:Float64Array.from(e.inferred,(m,g)=>l[g]!==e.place[g]&&Fe(e,g)?e.compile[g]:m),shared:Float64Array.from(e.shared,(m,g)=>p.has(e.kernel[g])?1:m)},trees:{folded:vo(i),unfolded:i},source:$o(r,new Set(f))}}function vo(r){let{name:t,library:e,place:s}=r.steps,n=R([...t.keys()],a=>`${e[a]} ${t[a]}`),o=new Int32Array(r.parent.length),i=new Int32Array(r.parent.length);return r.step.forEach((a,l)=>{let c=r.step[r.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];o[l]=i[r.parent[l]]??-1,i[l]=h||e[a]&&e[c]?o[l]:l}),{...r,parent:o,step:r.step.map(a=>e[a]&&n.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(r.ofSite,a=>i[a]??-1),steps:{...r.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function $o({source:r,places:t},e){let s=R([...e],a=>t[a].file),n=r.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),o=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},i=[...s].map(([a,l])=>({file:a,rows:l.map(o).sort((c,h)=>c.line-h.line)}));return[...n,...i]}var Oo=12,Mo=80,So="Events in the range only: waits stay on the line that waited, and Python between events is left out.",Eo=["Source","Branches","Flame","Ops","Kernels","Layers"];function Bs(r,t,e){let s=Object.keys(t),n=d("span","controls"),o=Cs(r),i=d("div",{role:"tabpanel"}),a=d("div",{class:"hint",hidden:!0}),l=s[0],c={},h=y=>{O(a,t[l].rangeHint??So).hidden=!r.range;try{t[l].update(y)}catch($){console.error($),O(i,d("div",{class:"nothing",role:"alert"},`This view failed: ${$}`))}},p=y=>{l=y,m.forEach(($,E)=>{$.ariaSelected=`${s[E]===y}`,$.tabIndex=s[E]===y?0:-1}),O(n,...t[y].controls),o&&(o.hidden=!Eo.includes(y)),O(i,t[y].element),h({pick:r.matches!==void 0})},f=y=>{let $={ArrowLeft:-1,ArrowRight:1}[y.key];if(!$)return;C(y);let E=(s.indexOf(l)+$+s.length)%s.length;p(s[E]),m[E].focus()},m=s.map(y=>d("button",{type:"button",role:"tab",onclick:()=>p(y),onkeydown:f},y)),[g,u]=[0,0],w=()=>{let y=performance.now();h(c),[c,u]=[{},performance.now()-y]},b=Rt(w);r.listeners.add(({data:y,range:$,pick:E,origin:W})=>{E&&(c={...c,pick:E,origin:W}),$&&u>Oo?(clearTimeout(g),g=setTimeout(w,Mo)):(y||$||E)&&b()}),p(l);let k=d("span",{role:"tablist"},...m),x=d("div","toolbar",k,e,n,o);return{element:d("section",{class:"views",onkeydown:Lt},x,i,a),refresh:()=>h({})}}var Be=5,Ao={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function re(r,t){let{profile:e}=r,{site:s,value:n,merged:o,count:i}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.label(s[t]);return o[t]?`${M(i[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function ae(r,t){let{profile:e}=r,{site:s,start:n,length:o,value:i,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${S(o[t])} from ${et(n[t],o[t]/100)}`;if(a[t])return To(r,t,h);let[p,f]=[s[t],e.role(t)];if(p<0)return[d("b","",re(r,t)),h,Ao[f]];let[m,g,u]=[e.text("name",p),e.place(p),e.kind(p)],w={wait:"waiting in",running:"unfinished work of"}[f]??u,b=["scope","phase",u==="kernel"?"result":"shape"],k=f==="event"&&u==="op"?r.launchedBy(t).length:0,x=m!==e.label(p)&&d("span","muted",` ${m}`),v=n[t]-n[l[t]];return[d("span","",`${w} `,d("b","",e.label(p)),x),h+(i[t]>=0?` \xB7 ${F(i[t])}`:""),g&&d("code","",`${g.label} ${g.code}`),b.map(y=>e.text(y,p)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${J(k,"kernel")}`,u==="kernel"&&`launched by ${e.text("op",p)}${v>0?`, ${S(v)} earlier`:""}`]}function To(r,t,e){let{count:s,length:n,shared:o}=r.profile.bars,[i,a]=r.block(t),l=Array.from({length:a-i},(h,p)=>i+p),c=l.reduce((h,p)=>h+s[p],0);return[d("b","",`${J(c,"event")}, merged`),e,...l.slice(0,Be).map(h=>`${re(r,h)}: ${S(n[h]-o[h])}`),l.length>Be&&`and ${l.length-Be} more`]}function _(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}function nt(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function le(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(nt(r,e),e),n=new AbortController,o={signal:n.signal},i=!1,a=l=>{i||=Math.hypot(l.x-e.x,l.y-e.y)>3,i&&s.move(nt(r,l),l)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,o),r.addEventListener("pointerup",l=>i||s.click?.(l),o),r.addEventListener("lostpointercapture",()=>n.abort(),o)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Lo=4;function zs({timeline:{hosts:r}}){return new Set(r.length<=Lo?r.keys():[])}function js({kind:r,track:t}){return r==="events"&&t===0}function Hs(r,t,e,s){let n={type:"button",class:"name host fold",style:`height:${r.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:o=>s(o.shiftKey)};return d("button",n,t.name)}function Ks(r,{top:t,height:e},s){r.tint(.07,[0,t,r.width,e]),r.write(s.detail,4,t+e/2+1,r.width-8,void 0,.65)}var Z=18,lt=16,Ds=30,ce=2,ze=[0,.16,-.12],Mt=class{lanes=[];rows=[];allRows=[];height=Z;litBefore;litEvents=0;constructor(t,e=zs(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let o=Object.values(n.tones).flatMap(i=>ze.map(a=>Ct(i).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(o,([i,a,l])=>i|a<<8|l<<16),this.inks=o.map(Bt),this.shadeOfSite=Uint8Array.from(t.sites.name,(i,a)=>["op","kernel","span"].includes(t.kind(a))?i%ze.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let i=0;i<s.start.length;i++){let a=s.length[i]-(s.merged[i]?s.shared[i]:0);this.busyBefore[i+1]=this.busyBefore[i]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,o=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*ze.length+o}light(t){let{site:e,role:s,count:n}=this.profile.bars,o=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!o))for(let i=0;i<e.length;i++){let a=e[i]<0?0:t[e[i]];o[i+1]=o[i]+a,a&&s[i]===this.eventRole&&(this.litEvents+=n[i])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:o,bars:i}=this.profile,a=_(o,s,t,e),l=a<e?Math.max(i.start[a]-s,0):1/0,c=a>t?s-o[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:o}=this.rowOf(t);return[_(e,e[t]-.5,n,o),_(e,e[t],t,o)]}nextLit(t,e,s){let{start:n,role:o}=this.profile.bars,i=this.litBefore??[],a=(c,h,p)=>s*(n[c]-h||c-p),l=-1;for(let c=0;c<n.length;c++)i[c+1]===i[c]||o[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:o,from:i,to:a}of this.allRows)if(!(o.kind!=="kernels"||o.host!==n))for(let l=i;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],Z];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*ce+(s?0:lt);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*ce,band:e},this.lanes.push(n));let o=s&&!js(e),i={...t,top:n.top+(o?ce:n.height-ce)};this.allRows.push(i),!o&&(this.rows.push(i),n.height+=lt,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:Ds,counter:t}),this.height+=Ds}};var Ws=56<<24|9474192,Us=.4;function Gs(r,{from:t,to:e},s,n,o,i){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=r,{start:p,length:f,merged:m}=a.bars,g=_(p,n+o*s.length,t,e),u=_(a.ends,n-.5,t,e);for(;u<g;){let w=(p[u]-n)/o,b=f[u]>=o,k=Math.max(b?Math.round(w):Math.floor(w),0),x=u+1;if(b)m[u]&&(x=_(p,p[u],x,g));else for(x=_(p,n+(k+1)*o,x,g);f[x-1]>=o;)x--;let v=l[x]-l[u],y=!c||c[x]>c[u],$=u;c&&y?$=_(c,c[u],u,x+1)-1:b||($=_(l,l[u]+v/2,u+1,x)-1);let E=c?1:Math.min(v/(b?f[u]:o),1),W=Math.round(255*(Us+(1-Us)*E)),z=y?W<<24|h[r.colour($)]:Ws,j=k+1;if(b){let H=Math.round(w+f[u]/o);if(j=Math.min(H-k>3?H-1:H,s.length),s.fill(z,k,Math.max(j,0)),m[u])for(let ct=k+3;ct<j;ct+=4)s[ct]=0}else(z!==Ws||!s[k])&&(s[k]=z);(b||x===u+1)&&i?.($,k,j,y),u=x}}var je="#2f80ed",wt=class{element=d("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#n=d("canvas");#s=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[o,i]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!o||!i?!1:((s.width!==o||s.height!==i)&&Object.assign(s,{width:o,height:i}),n.setTransform(o/this.width,0,0,i/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,o=this.theme.ink,i=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:i,fillStyle:o}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#s.size>5e3&&this.#s.clear();let e=this.#s.get(t)??this.pen.measureText(t).width;return this.#s.set(t,e),e}hatch(t,e,s){let{pen:n}=this,o=Array.from(t.start,(i,a)=>[Math.max(this.x(i),0),Math.min(this.x(t.end[a]),this.width)]).filter(([i,a])=>a>i);if(!o.length)return o;n.save(),n.beginPath();for(let[i,a]of o)n.rect(i,e,a-i,s);n.clip(),n.beginPath();for(let i=-s;i<this.width;i+=7)n.moveTo(i,e+s),n.lineTo(i+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),o}bars(t,e,s){let n=[],[{width:o},i]=[this.element,this.#n];if(!e.length)return n;let a=new ImageData(o,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/o],h=this.#e/o,p=Math.round(this.#t/h)*h;return e.forEach((f,m)=>{let g=l.subarray(m*o,(m+1)*o);Gs(t,f,g,p,h,(u,w,b,k)=>{n.push({bar:u,left:w*c,right:b*c,isLit:k,row:m})})}),(i.width!==o||i.height<e.length)&&Object.assign(i,{width:o,height:e.length}),i.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:f},m)=>{this.pen.drawImage(i,0,m,o,1,0,f,this.width,s)}),n}};var he=lt-1,Ro=90,No=300;function Xs(r,t,e,{scroll:s,range:n,focus:o}){let{pen:i,width:a,height:l}=r,c=(f,m)=>f+m>s+Z&&f<s+l,h=Po(r,e);i.save(),i.beginPath(),i.rect(0,Z,a,l),i.clip(),i.translate(0,-s);for(let f of t.lanes.filter(({top:m,height:g})=>c(m,g)))r.tint(.12,[0,f.top,a,1]),f.counter&&Fo(r,e,f,f.counter,t.profile.data.tones),f.band?.kind==="kernels"&&Io(r,t.profile.unknown(f.band),f),f.heads!==void 0&&t.open.has(f.heads)&&Ks(r,f,t.profile.data.timeline.hosts[f.heads]);let p=t.rows.filter(({top:f})=>c(f,lt));for(let{bar:f,left:m,right:g,isLit:u,row:w}of r.bars(t,p,he)){let{top:b,band:k}=p[w],{length:x,merged:v}=t.profile.bars;if(k.kind==="spans"&&!x[f])_o(r,m,b);else if(g-m>24){let y=u&&!v[f]?t.inks[t.colour(f)]:void 0,$=b+he/2+.5;r.write(re(t,f),m+3,$,g-m-6,y,u?1:.5)}}return o&&Co(r,t,o),i.restore(),n&&Ke(r,n,!0),h}function Po(r,t){let e=Math.max(t.span*Ro/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(i=>i*s>=e)??10),o=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let i=Math.ceil(t.start/n)*n;i<=t.end;i+=n){let a=Math.round(r.x(i)),l=(o?"+":"")+et(i-o,n,t.end-o);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(l)<r.width&&r.write(l,a+4,Z/2,r.width,void 0,.65)}return o}function Io(r,t,{top:e,height:s}){for(let[n,o]of r.hatch(t,e+1,s-1)){let i=o-n>220?"unknown: kernels not traced":"unknown",a=r.measure(i);if(a+12>o-n)continue;let l=(n+o-a)/2;r.pen.clearRect(l-3,e+s/2-6,a+6,13),r.write(i,l,e+s/2+1,a,void 0,.6)}}function _o({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var He=new WeakMap;function de(r){let[t,e]=He.get(r)??[r.isBytes?0:1/0,-1/0];if(!He.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);He.set(r,[t,e])}return[t,e]}function Fo({pen:r,width:t},e,{top:s,height:n},o,i){let[a,l]=de(o),{time:c,value:h}=o,p=u=>s+4+(n-8)*(l>a?(l-u)/(l-a):.5),[f,m]=[new Path2D,new Path2D],g=_(c,e.start);for(let u=0;u<t;u++){let w=g?h[g-1]:NaN,b=w;for(let v=e.timeAt((u+1)/t);c[g]<=v;g++){let y=h[g];(y<w||Number.isNaN(w))&&(w=y),(y>b||Number.isNaN(b))&&(b=y)}if(Number.isNaN(w))continue;let[k,x]=[b,w].map(v=>p(Math.min(Math.max(v,a),l)));f.rect(u,k-.75,1,x-k+1.5),m.rect(u,x,1,s+n-x)}r.fillStyle=i.transfer,r.fill(f),r.globalAlpha=.15,r.fill(m),r.globalAlpha=1}function Co(r,t,{bar:e,call:s,kernels:n}){let{pen:o}=r,{bars:i,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let p=r.x(i.start[h]);return{left:p,width:Math.max(r.x(a[h])-p,1),top:t.rowOf(h).top}};o.strokeStyle=o.fillStyle=r.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,No)])){let{left:p,width:f,top:m}=l(h);o.lineWidth=h===e?2:.6,o.strokeRect(p,m,f,he)}let c=new Map;for(let h of n){let{band:p}=t.rowOf(h),f=c.get(p);(f===void 0||i.start[h]<i.start[f])&&c.set(p,h)}o.lineWidth=1.25;for(let h of c.values()){let[p,f]=[l(s),l(h)],[m,g]=[p.left+Math.min(p.width/2,4),p.top+he],[u,w]=[f.left+Math.min(f.width/2,4),f.top-5];o.beginPath(),o.moveTo(m,g),o.bezierCurveTo(m,(g+w)/2+6,u,(g+w)/2-6,u,w),o.stroke(),o.fill(new Path2D(`M${u-3.5} ${w-1}h7l-3.5 7z`))}}function Ke(r,[t,e],s){let{width:n,height:o}=r,[i,a]=[r.x(t),r.x(e)];r.tint(.13,[i,0,a-i,o],je);for(let f of[i,a-1])r.tint(1,[Math.round(f),0,1,o],je);if(!s||a<0||i>n)return;let l=S(e-t),c=r.measure(l)+10,h=(Math.max(i,0)+Math.min(a,n))/2,p=Math.min(Math.max(h-c/2,0),n-c);r.tint(1,[p,1,c,Z-3],"#1967d2"),r.write(l,p+5,Z/2,c,"#fff")}var St=5,Vs=4,pe=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new wt(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let o=this.#n(nt(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[o]??"ew-resize"}),le(s,n=>{let{start:o,end:i,limit:a,span:l}=t,c=this.#n(n),h={start:i,end:o}[c]??n*a;return{move(p){let[f,m]=[Math.min(Math.max(p,0),1)*a,(p-n)*a];c==="inside"?t.show(o+m,i+m):t.show(Math.min(h,f),Math.max(h,f))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:o,height:i}=s,a=(i-4)/2,l=t.allRows.filter(({band:f})=>f.host<=0),c=[...R(l,({band:f})=>f).values()].flatMap(f=>f.slice(0,Vs)).filter(({band:f})=>f.kind==="kernels"||f.kind==="events"&&!f.track).slice(0,4*Vs).map(f=>({...f,top:f.band.kind==="kernels"?2+a:2}));if(c.some(({band:f})=>f.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&Ke(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),o-3),p=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,i],"#000"),s.tint(.65,[p,0,o-p,i],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,p-h,i-1.5)}#n(t){let{start:e,end:s,limit:n,isWhole:o}=this.#t,[i,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return o||i<a-St||i>l+St?"outside":l-a<3*St?"inside":i<a+St?"start":i>l-St?"end":"inside"}};var Ys=60,Bo=16,De={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function qs(r,t,e,s){let n;t.addEventListener("pointermove",c=>n=nt(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let o=c=>{let h=c.deltaMode?Bo:1,[p,f]=[c.deltaX*h,c.deltaY*h],m=c.ctrlKey||c.metaKey;if(!m&&(c.shiftKey||Math.abs(p)>Math.abs(f))){if(e.isWhole)return;e.pan((p||f)/t.clientWidth)}else if(m||r.matches(":focus")&&!(e.isWhole&&f>0)){let g=m&&Math.abs(f)<40?f/100:f/300;e.zoom(Math.exp(Math.min(Math.max(g,-1),1)),nt(t,c))}else return;C(c)};t.addEventListener("wheel",o,{passive:!1});let i=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,p]of i)c<=p||(De[h](e,Math.min(c-p,100),n??s()),i.set(h,c));a=i.size>0,a&&requestAnimationFrame(l)};r.addEventListener("keydown",c=>{if(q(c))return i.clear();c.code in De&&(C(c),!i.has(c.code)&&(i.set(c.code,performance.now()+Ys),De[c.code](e,Ys,n??s()),a||l()))}),r.addEventListener("keyup",c=>i.delete(c.code)),r.addEventListener("blur",()=>i.clear())}var fe=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var zo=3,me=class{focus;onFocus=()=>{};redraw=Rt(()=>this.#h());#t;#e;#n;#s;#i=d("div","corner");#o=d("div","names");#r=d("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new Mt(t.profile),this.view=new fe(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#n=new wt(e),this.#s=new pe(this.view,e);let n=this.#n.element,o={role:"application","aria-label":"Timeline",tabindex:0};this.element=d("div",{class:"frame",...o},this.#s.element,this.#r),O(this.#r,this.#o,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),qs(this.element,n,this.view,()=>this.#a()),le(n,(i,a)=>this.#d(i,a)),n.className="lanes",n.addEventListener("pointermove",i=>this.#f(i)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:o})=>o===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new Mt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,o=n?[t]:t<0?[]:e.launchedBy(t),i=n?s[t]:o.length?t:-1;this.focus=t<0?void 0:{bar:t,call:i,kernels:o},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:o}=this.scene.rowOf(t),i=o+lt-n;this.#r.scrollTop=Math.min(Math.max(s,i),o-Z),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,o]=s.map(i=>this.times(i)).reduce((i,a)=>[Math.min(i[0],a[0]),Math.max(i[1],a[1])],[1/0,0]);t?e.frame(n,o):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let i=this.scene.open.has(n);return Hs(s,t[n],i,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[n],!i),this.#o.querySelectorAll("button")[n]?.focus()})}let o={class:"name",style:`height:${s.height}px`,title:jo(s)};return d("div",o,s.name)});O(this.#o,this.#i,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:o}]=[this.#n,this,this.#t],{clientHeight:i,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(i,s.height)}px`,!t.begin(e.start,e.end))return;let l=Xs(t,s,e,{scroll:a,range:o,focus:n});this.#i.textContent=l?et(l,e.span*10):"",this.#s.paint(s,o),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#p(t){let{view:e,scene:s}=this,{element:n,width:o}=this.#n,i=t.clientY-n.getBoundingClientRect().top,a=i<Z?-1:i+this.#r.scrollTop,l=e.timeAt(nt(n,t)),c=zo*e.span/o,h=s.rows.find(({top:p})=>a>=p&&a<p+lt);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:f})=>a>=p&&a<p+f),bar:h?s.nearest(h,l,c):-1}}#d(t,e){let[s,{view:n}]=[this.#t,this],{time:o,isRuler:i,edge:a,bar:l}=this.#p(e);if(this.element.focus({preventScroll:!0}),i||e.shiftKey){let f=a<0?o:s.range?.[1-a]??o;return{move:m=>{let g=n.timeAt(Math.min(Math.max(m,0),1));s.selectRange([Math.min(f,g),Math.max(f,g)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:p}]=[n,this.#r];return{move:(f,{clientY:m})=>{n.show(c+(t-f)*h,c+(1+t-f)*h),this.#r.scrollTop=p+e.clientY-m},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:o,bar:i}=this.#p(t),a=s||t.shiftKey,l=i>=0?"pointer":this.view.isWhole?"":"grab";this.#n.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=o?.band&&this.scene.profile.unknown(o.band),h=c&&c.start[_(c.end,e)]<=e,p=o?.counter?_(o.counter.time,e)-1:-1;if(i>=0)this.#e.show(t,...ae(this.scene,i));else if(o?.counter&&p>=0){let{name:f,value:m,time:g,isBytes:u}=o.counter,w=`since ${et(g[p],this.view.span/1e3)}`;this.#e.show(t,d("b","",`${f} = ${(u?F:ye)(m[p])}`),w)}else o?.band?.kind==="kernels"&&h?this.#e.show(t,d("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function jo({name:r,band:t,counter:e}){return e?.isBytes?`${r}: live arrays, up to ${F(de(e)[1])}`:e?`${r}: a counter, from ${de(e).map(ye).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var Ho=.004,Ko=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Do={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},Wo={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},ue=class{#t;#e;#n=ft("Search events",()=>this.#o());#s=d("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let o=this.#e=new me(t,e,s),{view:i}=o,a=Ko.map(([u,w])=>d("span","",d("kbd","",u),` ${w}`)),l=t.profile.data.isForeign?Wo:Do,c=Object.entries(l).map(([u,w])=>d("span","",rt(t.profile.data.tones[u]),w)),h=d("div",{class:"help",hidden:!0},d("div","legend",...a),d("div","legend",...c)),p=N("Timeline","Show or hide the timeline",()=>m(o.element.hidden!==!1),"fold"),f=d("span","controls",this.#n,N("\u2212","Zoom out (S)",()=>i.zoom(2)),N("+","Zoom in (W)",()=>i.zoom(.5)),N("all","Show everything (0)",()=>i.show(0,i.limit)),N("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),m=u=>{p.ariaExpanded=`${u}`,o.element.hidden=f.hidden=this.#s.hidden=!u,h.hidden=!0};m(!0);let g=d("div","toolbar",p,n,this.#s,f);this.element=d("section","timeline",g,h,o.element),o.onFocus=()=>this.#a(),o.element.addEventListener("keydown",u=>this.#l(u)),o.element.addEventListener("focus",()=>this.#a()),o.element.addEventListener("blur",()=>this.#a()),this.#n.addEventListener("keydown",u=>this.#c(u)),t.listeners.add(u=>this.#i(u)),this.#a()}#i({data:t,range:e,pick:s,origin:n}){let[o,i]=[this.#e,this.#t];if(t&&o.reload(),s&&n!==o&&(this.#n.value="",o.setFocus(-1)),(t||s)&&this.#r(),n!==o&&e&&i.range&&o.view.include(...i.range),n!==o&&s&&i.matches){let{scene:a,view:l}=o,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...o.times(h))}o.redraw()}#o(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#n.value.toLowerCase().split(/\s+/).filter(Boolean),n=i=>{let l=[...[t.kind(i),t.text("name",i),t.text("scope",i)],t.label(i)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},o=s.length&&Uint8Array.from(t.sites.kind,(i,a)=>n(a));this.#e.scene.light(o||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,o]=ae(t,e.bar);O(this.#s,n," \xB7 ",o)}else if(t.litBefore){let n=this.#n.value&&t.litEvents?" \xB7 Enter goes to the next":"";O(this.#s,`${J(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";O(this.#s,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:o}=e;if(t.key==="Escape")C(t),this.#n.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!q(t)){C(t);let i=t.shiftKey?-1:1,a=o?e.times(o.bar)[0]:i>0?n.start:n.end,l=s.nextLit(a,o?.bar??-1,i),c=l<0?s.nextLit(-i*(1/0),-1,i):l;if(c<0||!s.litBefore)return;let[h,p]=e.times(c),f=p-h;f&&f<Ho*n.span&&n.frame(h-8*f,p+8*f),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:o}=e,i={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(o?e.times(o.bar):[n.start,n.end],e),"/":()=>this.#n.focus()};t.key==="Escape"?(o?C(t):Object.keys(s.selection).length||e.element.blur(),o&&s.select({}),e.setFocus(-1)):t.key in i&&!q(t)&&(C(t),i[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:o,focus:i}=s,a=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(i)if(t){let[{from:c,to:h},[p,f]]=[n.rowOf(i.bar),n.block(i.bar)],m=t>0?f:p-1;l=m>=c&&m<h?n.block(m)[0]:-1}else{let c=a[a.indexOf(n.rowOf(i.bar))+e];l=c?n.nearest(c,s.times(i.bar)[0],1/0):-1}else{let c=a.find(({band:h})=>h.kind==="events")??a[0];l=c?n.nearest(c,o.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var bt=14,ge=class{element=d("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=O(this.element,...s.map(f=>f&&d("div","",f)));n.hidden=!1;let o=n.parentElement.getBoundingClientRect(),[i,a]=[t-o.left,e-o.top],{offsetWidth:l,offsetHeight:c}=n,h=i+bt+l<o.width?i+bt:i-bt-l,p=a+bt+c<o.height?a+bt:a-bt-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var We=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],Js={report:We,page:We,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function Ue(r,t,e){let s=d("div",{class:`report ${e==="page"?e:""}`,onkeydown:g=>Uo(g,t)});ts(r);let n=r.attachShadow({mode:"open"});n.append(d("style","",Rs,...Es),s),Ts(n);let[o,i]=[new Ft(s),new ge],{data:a}=t.profile,l=Js[e]===We,c=t.profile.ends.length>0||a.timeline.counters.length>0,h=Js[e].filter(g=>g==="Devices"?a.deviceTables.length>0:a.inspection?g==="Source"||g==="Kernels":l?a.isForeign&&g==="Source"?a.source.length>0:a.isForeign&&g==="Kernels"?a.hasKernels:g==="Timeline"?c:a.source.length>0||c:!0),p=new It(t,e==="counts"),f={Source:()=>new(a.inspection?Gt:Dt)(t),Branches:()=>new Nt(t,p),Flame:()=>new jt(t,p,i),Ops:()=>new Ot(t,"ops"),Kernels:()=>a.inspection?new Xt(t):new Ot(t,"kernels"),Devices:()=>new _t(t)},m=h.filter(g=>g in f).map(g=>[g,f[g]()]);for(let{name:g,document:u,View:w}of l?As:[]){let b=a.inspection&&u==="buffers"?0:m.length;a[u]&&m.splice(b,0,[g,new w(t,i)])}if(l&&s.append(ss(a),os(t),ns(a)),l&&s.append(...Ls(t,i)),h.includes("Timeline")){let g=m.length?void 0:ve(t);s.append(new ue(t,o,i,g).element)}if(m.length){let{element:g,refresh:u}=Bs(t,Object.fromEntries(m),ve(t));p.onChange=u,s.append(g)}l&&s.append(Ye(t)),s.append(Qe(t,l,e==="page"),i.element)}function Uo(r,t){let e=r.key===" "||r.key==="Enter",s=!(r.shiftKey||r.ctrlKey||r.metaKey||r.altKey);r.key==="Escape"&&Object.keys(t.selection).length?(C(r),t.select({})):e&&s&&r.stopPropagation()}var we=.01,Go=2e4,Xo=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],Vo=["host","python","compile","dispatch","transfer"],Yo=["device","rough","runs","roughRuns"],Zs=new WeakMap;function Qs(r,t,e){let{sites:s,data:n}=r,{amounts:o,doubtful:i}=tn(r,t,e),{count:a}=o;qo(r,o);for(let h of[o.device,o.rough,o.compile]){let p=h.slice();h.forEach((f,m)=>h[m]=p[s.kernel[m]]*s.part[m])}s.compile.forEach((h,p)=>{let f=s.part[p]<1&&o.compile[p]<(1-we)*h,m=h&&s.inferred[p]*o.compile[p]/h;o.inferred[p]+=f?o.compile[p]:m});let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Qo(h,t,e)>we*(e-t));for(let h=0;h<r.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,n.isForeign&&(o.waited[h]+=o.device[h]);let p=r.kind(h)==="op"&&a[h]>0;o.unseen[h]=+(p&&(l||s.unseen[h]>0))}let c=i>we*(e-t);return{amounts:o,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function tn(r,t,e){let{bars:s,ends:n,data:o}=r,i=Xo.map(y=>[y,new Float64Array(r.siteCount)]),a=Object.fromEntries(i),{python:l,compile:c,dispatch:h,transfer:p,waited:f,host:m,device:g,count:u}=a,w={python:l,compile:c,dispatch:h,transfer:p,sync:p,wait:f},b=Object.keys(o.tones).map(y=>w[y]),[k,x]=["event","wait"].map(y=>o.roles.indexOf(y)),v=0;for(let[y,$]of r.rows.entries()){let{band:E,depth:W,from:z,to:j}=$;if(E.kind==="steps"||E.kind==="running")continue;let H=o.timeline.hosts[E.host]?.weight??1,ct=_(s.start,e-.5,z,j);for(let T=_(n,t-.5,z,j);T<ct;T++){let[U,Y]=[s.site[T],s.length[T]],[tt,K]=[Math.max(s.start[T],t),Math.min(n[T],e)];if(U<0||Y&&tt===K)continue;let V=Y?(K-tt)/Y:1,ht=Y-s.shared[T],Ge=r.kind(U),nn=s.role[T]===k;if(Ge==="kernel"){let Tt=(ht-s.overlap[T])*V,xt=V<1?Zo(r,$,T,tt,K):Tt;g[U]+=(xt??Tt)*H,xt===void 0&&(a.rough[U]+=Tt*H);let pt=(s.merged[T]?ht:Y)*V*H;a.runs[U]+=pt,s.merged[T]&&(a.roughRuns[U]+=pt)}else{let xt=V<1&&ht>0&&ht<Y?Jo(r,y,T,tt,K):ht*V,pt=(xt??ht*V)*H;xt===void 0&&(v+=Math.min(ht,s.shared[T],K-tt,Y-(K-tt))),s.role[T]===x&&!W&&["op","transfer"].includes(Ge)||(m[U]+=pt);let Xe=b[s.tone[T]];!o.isForeign&&Xe&&E.track===0&&(Xe[U]+=pt),o.isForeign&&E.kind!=="spans"&&((E.kind==="kernels"?f:a.unsplit)[U]+=pt)}nn&&(u[U]+=(s.merged[T]?s.count[T]*V:1)*H,a.events[U]+=s.count[T]*V*H,a.bytes[U]+=Math.max(s.value[T],0)*(s.merged[T]?V:1)*H)}}return{amounts:a,doubtful:v}}function qo(r,t){let{sites:e,siteCount:s,data:n}=r,o=Zs.get(r)??tn(r,-1,n.timeline.end+1).amounts;Zs.set(r,o);let i=new Float64Array(s);e.device.forEach((a,l)=>i[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(o.host[a]>e.host[a])for(let c of Vo)t[c][a]*=e.host[a]/o.host[a];if(!(o.device[a]>i[a]))continue;let l=i[a]/o.device[a];for(let c of Yo)t[c][a]*=l;l<1-we&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function Jo({bars:r,ends:t,rows:e},s,n,o,i){let a=e.at(s+1);if(r.merged[n]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=i-o,c=_(r.start,i-.5,a.from,a.to);for(let h=_(t,o,a.from,a.to);h<c;h++){if(r.merged[h])return;r.start[h]<r.start[n]||(l-=Math.min(t[h],i)-Math.max(r.start[h],o))}return l}function Zo(r,t,e,s,n){let{bars:o,ends:i,sites:a,data:l}=r,c=Object.keys(l.tones).indexOf("collective"),h=w=>a.holds[o.site[w]]?2:+(o.tone[w]===c),p=[];if(t.band.process<0)return 0;for(let{band:w,from:b,to:k}of r.rows){if(w.process!==t.band.process)continue;let x=_(o.start,n-.5,b,k);for(let v=_(i,s,b,k);v<x;v++)if(r.kind(o.site[v])==="kernel"){if(o.merged[v]||p.length>2*Go)return;p.push([Math.max(o.start[v],s),h(v),1]),p.push([Math.min(i[v],n),h(v),-1])}}let[f,m]=[h(e),[0,0,0]],[g,u]=[0,s];for(let[w,b,k]of p.sort((x,v)=>x[0]-v[0]))m.findIndex(x=>x>0)===f&&(g+=(w-u)/m[f]),m[b]+=k,u=w;return g}function Qo(r,t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}async function Et(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),o=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(i,a)=>a?.$?a.$==="float"?ti(o,a):ei(o,a):a)}function en(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function ti(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let o=0;o<e;o++)s[8*o+n]=r[t+n*e+o];return new Float64Array(s.buffer)}function ei(r,{$:t,at:e,length:s,width:n,base:o}){if(t==="plain"&&o===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(o)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(o);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let p=0;p<s;p++)a[p]+=r[h+p]*c}if(t==="steps")for(let l=0,c=o;l<s;l++){let h=r[e+l]&1&&n;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var At=class{selection={};detail="";listeners=new Set;#t;#e;#n=[];constructor(t,e){this.original=t,this.profile=new mt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?Qs(e,...t):Ns(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(a=>this.isPicked(a)),o=new Uint8Array(s.parent.length);s.parent.forEach((a,l)=>{o[l]=+(n[s.steps.place[s.step[l]]]||o[a]>0)});let i=ms(t.data,e.name);this.#e=Uint8Array.from(s.ofSite,(a,l)=>{let h=[void 0,t.text("name",l),t.text("op",l)].includes(e.name)||i.has(l);return+((!this.hasLine||o[a]>0)&&h)})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0,s=!1){return new ie(this.profile,this.totals,t,e,s)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,o=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(o?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],o=n>s?[s,n]:[];this.select({...this.selection,start_ns:o[0],end_ns:o[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,o=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!o)return;let i=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(i),e!==this.kernel&&this.kernel?.publish(this.selection),this.#s({range:n,pick:o,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#n=t,this.profile=new mt(Ce(this.original,t)),this.#s({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#s({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#s({});try{this.original=await Et(await this.kernel.fetchAll()),this.profile=new mt(Ce(this.original,this.#n)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#s({data:this.detail==="done"})}}#s(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function si(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||ni(s)}async function ni(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,o=d("div");try{let i=n?new kt(()=>globalThis.nbprofLinks?.get(n)):void 0,a=new At(await Et(en(e.textContent??"")),i);r.append(o),Ue(o,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])r.addEventListener(l,()=>a.linkChanged())}catch(i){o.remove(),r.append(sn(i))}}var oi={async render({model:r,el:t}){let e=t.appendChild(d("div"));t.classList.add("nbprof-widget");try{let s=new kt(()=>r),n=new At(await Et(xe(r.get("_data"))),s),o=()=>n.select(r.get("selection"),s);return Ue(e,n,r.get("_shows")),o(),r.on("change:selection",o),()=>r.off("change:selection",o)}catch(s){e.replaceWith(sn(s))}}};function sn(r){return console.error(r),d("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return hn(ii);})();
