"use strict";var nbprof=(()=>{var Ft=Object.defineProperty;var Re=Object.getOwnPropertyDescriptor;var Le=Object.getOwnPropertyNames;var Ne=Object.prototype.hasOwnProperty;var Pe=(r,t)=>{for(var e in t)Ft(r,e,{get:t[e],enumerable:!0})},_e=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of Le(t))!Ne.call(r,n)&&n!==e&&Ft(r,n,{get:()=>t[n],enumerable:!(s=Re(t,n))||s.enumerable});return r};var Ce=r=>_e(Ft({},"__esModule",{value:!0}),r);var Fs={};Pe(Fs,{start:()=>Ps,widget:()=>Cs});function f(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return S(s,...e)}function S(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function A(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return f("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function z(r,t,e){let s=f("select",{"aria-label":r,onchange:e,onkeydown:Zt});return S(s,...t.map(n=>f("option",{},n))),{select:s,element:f("label","",r,s)}}function pt(r,t){return f("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t,onkeydown:Zt})}function Zt(r){let t=r.key.length===1&&"acvxyz".includes(r.key.toLowerCase());r.key==="Escape"||r.key==="Enter"&&r.shiftKey||(t||!(r.ctrlKey||r.metaKey))&&r.stopPropagation()}function T(r){r.preventDefault(),r.stopPropagation()}function W(r){return r.ctrlKey||r.metaKey||r.altKey}function N(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?f("code","",t):t)}function ft(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var et=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:a},[l]=[])=>{o===e&&(t.off("msg:custom",i),l?s(Bt(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function Bt(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var C=20,It=40,F=class{#t=[];#e=[];#s=f("div",{class:"row head",role:"row"});#n=f("div",{class:"body",role:"rowgroup"});#o="";#i=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#p(o)};this.element=f("div",i,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#o]=[t,e,s],this.#i=Math.min(this.#i,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(i=>i.matches(":focus-within"));S(this.#s,...t.map(Fe)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let i=t*C;if(!(t<0||n<=0)&&(i<s.scrollTop||i+C>s.scrollTop+n)){let o=i<s.scrollTop?i:i+C-n;s.scrollTop=e?i-C*Math.floor(n/C/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/C,this.#e.length);return Math.max(Math.floor(t/It)-1,0)*It}#l(){let t=this.#r=this.#c(),e=t+3*It+Math.ceil(this.element.clientHeight/C),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));S(this.#n,...s.length?s:[f("div","nothing",this.#o)]),this.#n.style.paddingTop=`${t*C}px`,this.#n.style.height=this.#e.length?`${this.#e.length*C}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#i}`)}#h(t,e){let s=t.cells().map((i,o)=>{let a={class:this.#t[o].style,role:"gridcell"};return f("div",a,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#i=e,(o||i.detail===2?t.toggle:t.choose)?.())};return f("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#i?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#p(t){if(t.target!==this.element||W(t)||t.shiftKey)return;let[e,s]=[this.#i,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/C)-2,o=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#d(e+1),ArrowUp:()=>this.#d(e-1),PageDown:()=>this.#d(e+i),PageUp:()=>this.#d(e-i),Home:()=>this.#d(0),End:()=>this.#d(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#d(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#d(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(T(t),a[t.key]())}#d(t){this.#i=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#i,!1)}};function Fe({title:r,style:t,meaning:e,sort:s,sorted:n}){return f("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?f("button",{type:"button",onclick:s},r):r)}var Qt=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function P(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of Qt.slice(0,-1)){let s=r/e;if(s>=.9995)return`${P(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${P(r)} ns`:"0"}function K(r,t,e=r){if(!r)return"0";let[s,n]=Qt.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${P(r/n,Math.max(i,0))} ${s}`}function V(r){for(let[t,e]of Object.entries({GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${P(s,s>=9.95?0:1)} ${t}`}return`${P(r)} B`}function B(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function st(r,t){return`${P(r)} ${t}${r===1?"":"s"}`}function zt(r){return Number.isInteger(r)&&Math.abs(r)<1e15?P(r):String(Number(r.toPrecision(4)))}function I(r,t,e,s=O){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let a=`width:${100*o/e}%;background:${r[i]}`;return f("i",{style:a,title:`${i}: ${s(o)}`})});return f("span","meter",...n)}function ut(r){return f("i",{class:"swatch",style:`background:${r}`})}var Be=.1,Ie=200,ze=30,mt=class{#t;#e;#s=new F("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let p=i?.parent;p;p=p.parent)this.#n.set(p.key,!0);let o=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let p;p=l.pop();){let h=e.children(p),u=!e.isBottomUp&&p.total[s]>Be*o&&a.length<Ie,x=this.#n.get(p.key)??u;if(p===i&&(c=a.length),a.push(this.#i(p,o,h.length?x:void 0)),x)for(let m=h.length;m--;)l.push(h[m])}let d=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#o(),a,`There are no such events ${d}.`),i&&this.#s.reveal(c)}#o(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#i(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:a,kind:l,name:c,library:d,place:p,total:h}=t;return{cells:()=>{let{measure:g,isBottomUp:b,counted:w}=i,{self:y,total:v}=i.amounts(t),$=g==="calls"||g==="count",R=g==="device"?"device":$?"dispatch":h.mainCause,j=g==="cost"?h.parts:{[R]:h[g]},H=`margin-left:${Math.min(a,ze)*10}px`;return[h.text(g),h[g]>=e/200&&e>0&&B(h[g],e),I(n.profile.data.tones,j,e,$?P:O),(b?v:y)?.text(g),(n.profile.data.isForeign?y:h).text(l?"count":w),[f("span",{class:s===void 0?"leaf":"twisty",style:H}),(l||d)&&f("span","tag",l||d),p&&!d&&f("span","muted",`${p.label} `),(c!=="<module>"||!p?.code)&&f(p&&!d?"b":"span","",`${c} `),p&&f("span",d?"muted":"",d?p.label:p.code)]]},depth:a,open:s,toggle:()=>{this.#n.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:d?"library":"",marked:i.isMarked(t)}}};var nt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map(n=>({band:s,from:e,to:e+=n}))),this.cachedPaths=new Map}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function D(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var gt=class{onChange=()=>{};#t;#e=()=>this.onChange();#s=z("from",["top down","bottom up"],this.#e);#n=f("input",{type:"checkbox",onchange:this.#e});#o;#i;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,a=n.filter((d,p)=>s.sites.kind.includes(p)),l=o.unfolded.steps.library.some(d=>i[d]!=="");this.countsOnly=e,this.#o=z("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#i=z("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#o.element,this.#i.element],...l?[f("label","",this.#n,"library frames")]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#o.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#i.select.value,e=this.#o.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#o.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#r(){return this.#t.profile.data.trees[this.#n.checked?"unfolded":"folded"]}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:o}=t.totals.amounts,a=this.#o.select.value,l=e.sitesWhere(p=>(a==="all"||a===e.kind(p))&&(s[p]||n[p]||i[p]||o[p])),c=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:c,depth:-1,step:-1,sites:l,total:t.sum(l)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#r,a=e.profile.paths(this.#r),l=t.depth+1,c=this.isBottomUp?-1-l:l,d=[];for(let[h,u]of D(t.sites,x=>a[x].at(c))){if(h===void 0)continue;let[x,m]=[s[o.name[h]],s[o.library[h]]],[k,g]=[i[o.kind[h]]??"",n[o.place[h]]],b=`${t.key}/${x} ${k} ${g?.file}:${g?.line}`,w=e.sum(u);d.push({key:b,parent:t,depth:l,step:h,name:x,library:m,kind:k,place:g,sites:u,total:w})}let{measure:p}=this;return d.sort((h,u)=>u.total[p]-h.total[p]||u.total.count-h.total.count),t.children=d}amounts(t){let e=this.#t,{steps:s}=this.#r,n=e.profile.paths(this.#r);if(this.isBottomUp){let a=c=>n[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(a))}}let i=a=>e.profile.data.isForeign||s.kind[a]<0&&(t.library!==""||!s.library[a]),o=t.sites.filter(a=>!n[a].slice(t.depth+1).some(i));return{self:e.sum(o),total:t.total}}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(a=>o?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(a=>e?.[a]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(l=>i.place(l))),a=o.size===1?[...o][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var wt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new F(e)),this.note=f("div","hint","These tables are of the whole profile, not of the range."),this.element=f("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([l,c],d,p)=>({title:l,meaning:c,style:d===p.length-1?"code":d?"number":"number strong"})),a=s.map((l,c)=>{let d=n[c];if(!d)return{cells:()=>l};let p=()=>t.toggle({place:d},this);return{cells:()=>l,marked:t.isPicked(d),choose:p}});this.#e[i].show(o,a,"")})}};function te(r){let{tones:t}=r.profile.data,{peaks:e,rows:s,remarks:n}=r.profile.data.efficiency,i=n.map(l=>f("div","hint muted",...N(l)));if(!s.length)return f("section","",...i);let o=(l,c)=>f("tr","",...c.map(d=>f(l,"",d))),a=s.map(({device:l,compute:c,memory:d,share:p,verdict:h,place:u})=>{let x=I(t,{device:Math.min(p,1)},1,()=>B(p,1)),m=A(u.label,u.file,()=>r.toggle({place:u}),"link"),k=f("code",{title:u.code},u.code),g=o("td",[l,c,d,p<0?"":x,h,m,k]);return r.listeners.add(()=>g.classList.toggle("marked",r.isPicked(u))),g});return f("section",{class:"efficiency","aria-label":"Roofline"},f("div","",f("b","","Roofline "),f("span","muted",e)),f("table","",o("th",["device","compute","memory","","bound","line",""]),...a),...i)}var xt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(f("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=ee(it(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",We(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function We(r){let t=r.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function it(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function ee([r,t,e]){return(.299*r+.587*t+.114*e)/255}function bt(r){return ee(r)>.5?"#111":"#fff"}var kt=20,Ke=.001,De=4e3,yt=class{#t;#e;#s;#n=f("div","boxes");#o=new Map;#i="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=a=>this.#l(a),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=f("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#o.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:d,total:p})=>p[e]&&`${this.#i}/`.startsWith(`${d}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:d}of i){let p=t.children(c),h=p.reduce((x,m)=>x+m.total[e],0),u=Math.min(c.total[e]/h,1)/n.total[e];for(let x of p){let m=x.total[e]*u;if(!(m>=Ke)||this.#o.size>=De)break;this.#a(x,d,m,s),i.push({parent:x,left:d}),d+=m}}let o=!s.total[e],a=f("div","nothing",`Nothing here has any ${e} to draw.`);S(this.#n,...o?[a]:this.#o.values());let l=Math.max(...[...this.#o.keys()].map(({depth:c})=>c));this.#n.style.height=o?"":`${(l+2)*kt}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:d,library:p,place:h,total:u,sites:x}=t,m=o?"dispatch":u.cost?u.mainCause:"device",k=l.data.tones[p||!t.parent?"step":m],g=a&&!x.some($=>a[$]),b=d==="compile"?`compile ${c}`:c,w=!h||p?b:`${h.label} ${h.code||c}`,y=`${u.text(i)} \xB7 ${B(u[i],n.total[i])}`,v=f("div",{class:`box ${g?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*kt}px;background:${k};color:${bt(it(k))}`,onclick:$=>this.#c(t,$.detail===2),onpointermove:$=>this.#s.show($,f("b","",`${d||p} ${c}`),h&&f("code","",`${h.label} ${h.code}`),`${i} ${y}`,f("span","muted","Double-click to zoom"))},s>.015&&f("span","",`${p&&`${p}: `}${w}  ${u.text(i)}`));this.#o.set(t,v)}#c(t,e){this.#r=t.key,(e||this.#i.startsWith(`${t.key}/`))&&(this.#i=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(W(t)||t.shiftKey)return;let e=[...this.#o.keys()],s=e.find(({key:d})=>d===this.#r)??e[0],n=e.filter(({depth:d})=>d===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:d})=>d===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;T(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(o.depth+1)*kt,this.element];this.element.scrollTop=Math.min(Math.max(l,a+kt-c),a)}};function Wt(r){let t=f("span","chips"),e=(s,n)=>{let i=()=>r.select({...r.selection,...n});return A(f("span","",s),"Clear this (Esc)",i,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=r,[a,l]=n??[0,0],c=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],d=`${O(l-a)} from ${K(a,(l-a)/100)}`;S(t,n&&e(d,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function se(r,t){let e=f("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${r.detail} ${r.kernel?.isLinked}`;o!==s&&S(e,...Ue(r)),s=o};r.listeners.add(n),n();let i=t?r.profile.data.notes:[];return f("footer","",...i.map(o=>f("div","",...N(o))),e)}function Ue(r){let{leftOut:t}=r.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:r.detail==="done"||!r.kernel?[e]:!r.detail&&r.kernel.isLinked?[e,A("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[e,...N('For all of it, run the cell again or use `p.save("report.html")`.')]}function ie({wall:r,counts:t}){return f("header","",f("b","wall",O(r)),f("span","muted",t.join(" \xB7 ")))}function oe({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:a})=>f("span",{title:a,class:o?"":"muted"},ut(e[i]),`${i} ${O(o)} `,o>0&&f("span","muted",B(o,r))));return f("section","split",I(e,s,r),f("div","legend",...n))}function re(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data;return f("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>je(r,n,i+1)),e&&f("p","muted",...N(e)),s&&f("p",`verdict ${s.isHealthy?"healthy":""}`,f("b","",`${s.title} `),...N(s.text)))}function je(r,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...a]},l){let c=f("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),d=p=>{if(p.target.matches(".link"))return;let h=c.open&&r.isPicked(o);c.open&&!h&&p.preventDefault(),r.pick(h?{}:{place:o})};return r.listeners.add(()=>c.classList.toggle("marked",r.isPicked(o))),S(c,f("summary",{onclick:d},f("span","title",`${l}. `,...N(t)),f("span","worth",n),ne(r,o)),f("div","explanation",o.code&&f("div","",f("code","",o.code)),e&&f("div","",...N(e)),s&&f("div","",f("b","","Fix: "),...N(s)),a.length>0&&f("div","muted","See also",...a.map(p=>ne(r,p)))))}function ne(r,t){return A(t.label,t.code||t.file,()=>r.toggle({place:t}),"link")}function ae(r,t){return r.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:o,remarks:a})=>{let l=[...Object.entries(i),["line",""],["",""]],c=f("tr","",...l.map(([d,p])=>f("th",{title:p},d)));return f("section",{class:"panel","aria-label":e},f("div","",f("b","",`${e} `),f("span","muted",s)),n.length>0&&f("div","chart",...n.map(d=>He(r,t,d))),o.length>0&&f("table","",c,...o.map(d=>Xe(r,d))),...a.map(d=>f("div","hint",...N(d))))})}function He(r,t,{height:e,tone:s,label:n,start_ns:i,end_ns:o}){let a=()=>r.range?.[0]===i&&r.range[1]===o,l=`height:${100*e}%;background:${r.profile.data.tones[s]}`,c=f("span",{role:"img","aria-label":n,onclick:()=>r.selectRange(a()?void 0:[i,o]),onpointermove:d=>t.show(d,n),onpointerleave:()=>t.hide()},f("i",{style:l}));return r.listeners.add(()=>c.classList.toggle("marked",a())),c}function Xe(r,{numbers:t,text:e,place:s}){let n=s?.line?A(s.label,s.file,()=>r.toggle({place:s}),"link"):s&&f("span","link muted",s.label),i=f("tr",s?"":"muted",...t.map(o=>f("td","",o)),f("td","",...N(e)),f("td","",n),f("td","",f("code",{title:s?.code},s?.code)));return r.listeners.add(()=>i.classList.toggle("marked",r.isPicked(s??void 0))),i}var Ge=15,Ve=.01,vt=class{#t;#e=new F("Source");#s=z("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;element=this.#e.element;controls=[this.#s.element];constructor(t){this.#t=t}update(t){let e=this.#t,{isRange:s}=e.totals,n=this.#i(),i=n.flatMap(({lines:g})=>g),o=({own:g})=>Math.max(g.cost,s?g.device:0),a=i.filter(({total:g})=>!g.isEmpty);a.sort((g,b)=>o(b)-o(g));let l=a.length?o(a[0]):0,{select:c}=this.#s;this.#n&&i.length+n.length>Ge&&(c.value="costly lines");let d=c.value==="lines by cost",p=s?[]:e.profile.data.findings.map(({places:g})=>g[0]),h=g=>c.value==="all lines"||Math.max(g.total.cost,o(g))>=Ve*e.totals.time||g===a[0]&&o(g)>0||p.some(({file:b,line:w})=>b===g.file&&w===g.row.line)||this.#o(g),u=n.map(({file:g,lines:b})=>({file:g,lines:qe(b,h)})).filter(({lines:g})=>g.length),x=new Map,m=g=>{let b=this.#r(g,l,d);return x.set(g,b),[b,...s?[]:g.row.beneath.map(Qe)]},k=d?a.flatMap(m):u.flatMap(({file:g,lines:b})=>[Ze(g),...b.flatMap((w,y)=>{let v=y>0&&w.row.line>b[y-1].row.line+1;return m(w).map(($,R)=>v&&!R?Je($,"skips"):$)})]);if(this.#e.show(Ye(s,d),k,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let g=[...a,...i].find(w=>x.get(w)?.marked)??a[0],b=x.get(g);b&&(b.marked||!t.pick)&&this.#e.reveal(k.indexOf(b))}this.#n=!1}#o({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#i(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=D(i,c=>e.sites.place[c]),a=i.flatMap(c=>{let d=[...n[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(d)].map(p=>({place:p,site:c}))}),l=D(a,({place:c})=>c);return e.data.source.map(({file:c,rows:d})=>({file:c,lines:d.map(p=>{let[h,u]=p.place<0?[]:[o.get(p.place),l.get(p.place)],x=t.sum(u?.map(({site:m})=>m)??[]);return{file:c,row:p,sites:h??[],own:t.sum(h??[]),total:x}})}))}#r(t,e,s){let{file:n,row:i,own:o,total:a}=t,l=this.#t,{totals:c}=l,{places:d,tones:p}=l.profile.data,h=d[i.place],u=c.isRange&&o.device>o.cost?{device:o.device}:o.parts,x=()=>i.tokens.map(([m,k])=>m?f("span",m,k):k);return{style:a.isEmpty?"idle":o.cost>=c.time/10?"hot":"",marked:this.#o(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=c.time/200&&B(o.cost,c.time),!o.isEmpty&&I(p,u,e),f("span",a.cost>1.01*o.cost?"":"muted",a.text("cost")),o.text("device"),o.text("calls"),s?h?.label:`${i.line||""}`,f("span",{title:h?.code},...x())]}}};function qe(r,t){let e=[],s=0;for(let n of r.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function Ye(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched"},{title:"device",style:"number optional",meaning:"Time in the kernels of this line"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function Je(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function Ze(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[f("b","",r.slice(t)),f("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function Qe({depth:r,name:t,where:e,total:s}){let n=[`${"  ".repeat(r+1)}\u2514 ${t}`,f("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",O(s),"","","",n]}}var le=`:host {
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
`;var ce={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","place"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},es={op:"name",place:"line",callPlace:"line"},ot=class{#t;#e;#s;#n=()=>this.update({});#o=pt("Filter",this.#n);#i;#r;#a={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new F(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,d)=>n.kind.includes(d)&&!["op","kernel","python"].includes(c)),o=Object.keys(ce[e]).filter(c=>c!=="shape"||s.hasShapes),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#i=z("kind",e==="ops"?l:["kernel"],this.#n),this.#r=z("group by",o,this.#n),this.element=this.#s.element,this.controls=[this.#r.element,this.#o],e==="ops"&&i.length&&this.controls.unshift(this.#i.element)}update(t){let e=this.#t,s=ce[this.#e][this.#r.select.value],n=this.#c(s),i=this.#l(s,n),o=i.find(({heading:h,value:u})=>u&&h.title===this.#a.title),{value:a=()=>0,heading:l}=o??i[0],c=!o||this.#a.descending;n.sort((h,u)=>rs(a(h),a(u),c));let d=i.map(({heading:h,value:u})=>{let{title:x}=h;return{...h,sort:u&&(()=>{let g=!h.style.includes("number");this.#a={title:x,descending:h===l?!c:!g},this.update({})}),sorted:h===l?c?"descending":"ascending":void 0}}),p=n.map(h=>({cells:()=>i.map(({cell:u})=>u(h)),marked:h.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#h(s,h),this)}));this.#s.show(d,p,this.#p()),t.pick&&t.origin!==this&&this.#s.reveal(p.findIndex(h=>h.marked))}#c(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#i.select.value,o=[i,...i==="op"?["kernel"]:[]].map(h=>n.indexOf(h)),{listed:a,kind:l}=s.sites,c=s.sitesWhere(h=>a[h]&&o.includes(l[h])),d=this.#o.value.toLowerCase().split(/\s+/);return[...D(c,h=>t.map(u=>s.sites[u][h]).join()).values()].map(h=>({sites:h,sum:e.sum(h),texts:os(s,t,h[0])})).filter(({sum:h})=>!h.isEmpty).filter(({texts:h})=>d.every(u=>h.join(" ").toLowerCase().includes(u)))}#l(t,e){let{profile:s,totals:n}=this.#t,i=this.#i.select.value,{isForeign:o}=s.data,a=o&&!n.isRange?ns:{},l=!o&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",d=i==="op"?"calls":"count",p=i==="kernel"?"device":"host",h=e.reduce((w,{sum:y})=>Math.max(w,y[c]),0),u=(w,y="number")=>({heading:{title:w,style:y,meaning:ss[w],...a[w]},value:({sum:v})=>v.text(w)==="unknown"?NaN:v[w],cell:({sum:v})=>v.text(w)}),x=(w,y,v=O)=>({heading:{title:w,style:"number optional"},value:y,cell:$=>y($)>0&&v(y($))}),m=(w,y)=>v=>{let $=v.sites.filter(R=>s.kind(R)===i&&s.sites.count[R]);return $.length?$.map(R=>w[R]).reduce((R,j)=>y(R,j)):NaN},k=({sum:w})=>w[d]?w[p]/w[d]:NaN,g=i!=="kernel"&&!n.isRange;return[u(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:w})=>{let y=i==="kernel"?"device":l?i:"";return I(s.data.tones,y?{[y]:w[c]}:w.parts,h)}},c==="cost"&&u("host"),i==="op"&&u("device"),u(d,"number short"),g&&x("min",m(s.sites.shortest,Math.min)),x("mean",k),g&&x("max",m(s.sites.longest,Math.max)),e.some(({sum:w})=>w.bytes>0)&&i!=="op"&&x("bytes",({sum:w})=>w.bytes,V),...t.map((w,y)=>!(y>0&&t.length>2&&e.every(({texts:$})=>!$[y]))&&is(w,y,t.length>2))].filter(w=>w!==!1)}#h(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let d=new Set(e.map(p=>s.sites[c][p]));return d.size===1?[...d][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=o[n("place")];return{name:i[a]??(l?void 0:i[n("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#o.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?'No kernels were traced here. kernels="all" traces every one.':`There are none ${e.isRange?"in this range":"in this profile"}.`}},ss={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels. ~ is scaled up from some calls, and \u2265 was seen only in part."},ns={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function is(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:es[r]??r,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>f("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function os(r,t,e){return t.map(s=>{if(s!=="place"&&s!=="callPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function rs(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?as.compare(r,`${t}`):r-+t;return e?-s:s}var as=new Intl.Collator("en",{numeric:!0});var ls=12,cs=80;function he(r,t,e){let s=Object.keys(t),n=f("span","controls"),i=f("div",{role:"tabpanel"}),o=f("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),a=s[0],l={},c=b=>{o.hidden=!r.range;try{t[a].update(b)}catch(w){console.error(w),S(i,f("div",{class:"nothing",role:"alert"},`This view failed: ${w}`))}},d=b=>{a=b,h.forEach((w,y)=>{w.ariaSelected=`${s[y]===b}`,w.tabIndex=s[y]===b?0:-1}),S(n,...t[b].controls),S(i,t[b].element),c({pick:r.matches!==void 0})},p=b=>{let w={ArrowLeft:-1,ArrowRight:1}[b.key];if(!w)return;T(b);let y=(s.indexOf(a)+w+s.length)%s.length;d(s[y]),h[y].focus()},h=s.map(b=>f("button",{type:"button",role:"tab",onclick:()=>d(b),onkeydown:p},b)),[u,x]=[0,0],m=()=>{let b=performance.now();c(l),[l,x]=[{},performance.now()-b]},k=ft(m);r.listeners.add(({data:b,range:w,pick:y,origin:v})=>{y&&(l={...l,pick:y,origin:v}),w&&x>ls?(clearTimeout(u),u=setTimeout(m,cs)):(b||w||y)&&k()}),d(a);let g=f("div","toolbar",f("span",{role:"tablist"},...h),e,n);return{element:f("section","views",g,i,o),refresh:()=>c({})}}var Kt=5,hs={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function Mt(r,t){let{profile:e}=r,{site:s,value:n,merged:i,count:o}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.text("name",s[t]);return i[t]?`${P(o[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function $t(r,t){let{profile:e}=r,{site:s,start:n,length:i,value:o,merged:a,launcher:l}=e.bars,d=`${e.role(t)==="rough_step"?"~":""}${O(i[t])} from ${K(n[t],i[t]/100)}`;if(a[t])return ds(r,t,d);let[p,h]=[s[t],e.role(t)];if(p<0)return[f("b","",Mt(r,t)),d,hs[h]];let[u,x,m]=[e.text("name",p),e.place(p),e.kind(p)],k={wait:"waiting in",running:"unfinished work of"}[h]??m,g=["scope","phase",m==="kernel"?"result":"shape"],b=h==="event"&&m==="op"?r.launchedBy(t).length:0,w=n[t]-n[l[t]];return[f("span","",`${k} `,f("b","",u)),d+(o[t]>=0?` \xB7 ${V(o[t])}`:""),x&&f("code","",`${x.label} ${x.code}`),g.map(y=>e.text(y,p)).filter(Boolean).join(" \xB7 "),b>0&&`launched ${st(b,"kernel")}`,m==="kernel"&&`launched by ${e.text("op",p)}${w>0?`, ${O(w)} earlier`:""}`]}function ds(r,t,e){let{count:s,length:n,shared:i}=r.profile.bars,[o,a]=r.block(t),l=Array.from({length:a-o},(d,p)=>o+p),c=l.reduce((d,p)=>d+s[p],0);return[f("b","",`${st(c,"event")}, merged`),e,...l.slice(0,Kt).map(d=>`${Mt(r,d)}: ${O(n[d]-i[d])}`),l.length>Kt&&`and ${l.length-Kt} more`]}function E(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}function U(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function St(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(U(r,e),e),n=new AbortController,i={signal:n.signal},o=!1,a=l=>{o||=Math.hypot(l.x-e.x,l.y-e.y)>3,o&&s.move(U(r,l),l)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,i),r.addEventListener("pointerup",l=>o||s.click?.(l),i),r.addEventListener("lostpointercapture",()=>n.abort(),i)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var ps=4;function de({timeline:{hosts:r}}){return new Set(r.length<=ps?r.keys():[])}function pe({kind:r,track:t}){return r==="events"&&t===0}function fe(r,t,e,s){let n={type:"button",class:"name host fold",style:`height:${r.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return f("button",n,t.name)}function ue(r,{top:t,height:e},s){r.tint(.07,[0,t,r.width,e]),r.write(s.detail,4,t+e/2+1,r.width-8,void 0,.65)}var _=18,G=16,me=30,Ot=2,Dt=[0,.16,-.12],rt=class{lanes=[];rows=[];allRows=[];height=_;litBefore;litEvents=0;constructor(t,e=de(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(o=>Dt.map(a=>it(o).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(i,([o,a,l])=>o|a<<8|l<<16),this.inks=i.map(bt),this.shadeOfSite=Uint8Array.from(t.sites.name,(o,a)=>["op","kernel","span"].includes(t.kind(a))?o%Dt.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let o=0;o<s.start.length;o++){let a=s.length[o]-(s.merged[o]?s.shared[o]:0);this.busyBefore[o+1]=this.busyBefore[o]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*Dt.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let a=e[o]<0?0:t[e[o]];i[o+1]=i[o]+a,a&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,a=E(i,s,t,e),l=a<e?Math.max(o.start[a]-s,0):1/0,c=a>t?s-i[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[E(e,e[t]-.5,n,i),E(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],a=(c,d,p)=>s*(n[c]-d||c-p),l=-1;for(let c=0;c<n.length;c++)o[c+1]===o[c]||i[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:o,to:a}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=o;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],_];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*Ot+(s?0:G);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*Ot,band:e},this.lanes.push(n));let i=s&&!pe(e),o={...t,top:n.top+(i?Ot:n.height-Ot)};this.allRows.push(o),!i&&(this.rows.push(o),n.height+=G,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:me,counter:t}),this.height+=me}};var ge=56<<24|9474192,we=.4;function xe(r,{from:t,to:e},s,n,i,o){let{profile:a,busyBefore:l,litBefore:c,pixels:d}=r,{start:p,length:h,merged:u}=a.bars,x=E(p,n+i*s.length,t,e),m=E(a.ends,n-.5,t,e);for(;m<x;){let k=(p[m]-n)/i,g=h[m]>=i,b=Math.max(g?Math.round(k):Math.floor(k),0),w=m+1;if(g)u[m]&&(w=E(p,p[m],w,x));else for(w=E(p,n+(b+1)*i,w,x);h[w-1]>=i;)w--;let y=l[w]-l[m],v=!c||c[w]>c[m],$=m;c&&v?$=E(c,c[m],m,w+1)-1:g||($=E(l,l[m]+y/2,m+1,w)-1);let R=c?1:Math.min(y/(g?h[m]:i),1),j=Math.round(255*(we+(1-we)*R)),H=v?j<<24|d[r.colour($)]:ge,Q=b+1;if(g){let M=Math.round(k+h[m]/i);if(Q=Math.min(M-b>3?M-1:M,s.length),s.fill(H,b,Math.max(Q,0)),u[m])for(let X=b+3;X<Q;X+=4)s[X]=0}else(H!==ge||!s[b])&&(s[b]=H);(g||w===m+1)&&o?.($,b,Q,v),m=w}}var Ut="#2f80ed",J=class{element=f("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=f("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,a)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[a]),this.width)]).filter(([o,a])=>a>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,a]of i)n.rect(o,e,a-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#s];if(!e.length)return n;let a=new ImageData(i,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/i],d=this.#e/i,p=Math.round(this.#t/d)*d;return e.forEach((h,u)=>{let x=l.subarray(u*i,(u+1)*i);xe(t,h,x,p,d,(m,k,g,b)=>{n.push({bar:m,left:k*c,right:g*c,isLit:b,row:u})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:h},u)=>{this.pen.drawImage(o,0,u,i,1,0,h,this.width,s)}),n}};var Et=G-1,fs=90,us=300;function be(r,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:a,height:l}=r,c=(h,u)=>h+u>s+_&&h<s+l,d=ms(r,e);o.save(),o.beginPath(),o.rect(0,_,a,l),o.clip(),o.translate(0,-s);for(let h of t.lanes.filter(({top:u,height:x})=>c(u,x)))r.tint(.12,[0,h.top,a,1]),h.counter&&xs(r,e,h,h.counter,t.profile.data.tones),h.band?.kind==="kernels"&&gs(r,t.profile.unknown(h.band),h),h.heads!==void 0&&t.open.has(h.heads)&&ue(r,h,t.profile.data.timeline.hosts[h.heads]);let p=t.rows.filter(({top:h})=>c(h,G));for(let{bar:h,left:u,right:x,isLit:m,row:k}of r.bars(t,p,Et)){let{top:g,band:b}=p[k],{length:w,merged:y}=t.profile.bars;if(b.kind==="spans"&&!w[h])ws(r,u,g);else if(x-u>24){let v=m&&!y[h]?t.inks[t.colour(h)]:void 0,$=g+Et/2+.5;r.write(Mt(t,h),u+3,$,x-u-6,v,m?1:.5)}}return i&&bs(r,t,i),o.restore(),n&&Ht(r,n,!0),d}function ms(r,t){let e=Math.max(t.span*fs/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let a=Math.round(r.x(o)),l=(i?"+":"")+K(o-i,n,t.end-i);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(l)<r.width&&r.write(l,a+4,_/2,r.width,void 0,.65)}return i}function gs(r,t,{top:e,height:s}){for(let[n,i]of r.hatch(t,e+1,s-1)){let o=i-n>220?"unknown: kernels not traced":"unknown",a=r.measure(o);if(a+12>i-n)continue;let l=(n+i-a)/2;r.pen.clearRect(l-3,e+s/2-6,a+6,13),r.write(o,l,e+s/2+1,a,void 0,.6)}}function ws({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var jt=new WeakMap;function Tt(r){let[t,e]=jt.get(r)??[r.isBytes?0:1/0,-1/0];if(!jt.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);jt.set(r,[t,e])}return[t,e]}function xs({pen:r,width:t},e,{top:s,height:n},i,o){let[a,l]=Tt(i),{time:c,value:d}=i,p=m=>s+4+(n-8)*(l>a?(l-m)/(l-a):.5),[h,u]=[new Path2D,new Path2D],x=E(c,e.start);for(let m=0;m<t;m++){let k=x?d[x-1]:NaN,g=k;for(let y=e.timeAt((m+1)/t);c[x]<=y;x++){let v=d[x];(v<k||Number.isNaN(k))&&(k=v),(v>g||Number.isNaN(g))&&(g=v)}if(Number.isNaN(k))continue;let[b,w]=[g,k].map(y=>p(Math.min(Math.max(y,a),l)));h.rect(m,b-.75,1,w-b+1.5),u.rect(m,w,1,s+n-w)}r.fillStyle=o.transfer,r.fill(h),r.globalAlpha=.15,r.fill(u),r.globalAlpha=1}function bs(r,t,{bar:e,call:s,kernels:n}){let{pen:i}=r,{bars:o,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=d=>{let p=r.x(o.start[d]);return{left:p,width:Math.max(r.x(a[d])-p,1),top:t.rowOf(d).top}};i.strokeStyle=i.fillStyle=r.theme.ink;for(let d of new Set([e,...s<0?[]:[s],...n.slice(0,us)])){let{left:p,width:h,top:u}=l(d);i.lineWidth=d===e?2:.6,i.strokeRect(p,u,h,Et)}let c=new Map;for(let d of n){let{band:p}=t.rowOf(d),h=c.get(p);(h===void 0||o.start[d]<o.start[h])&&c.set(p,d)}i.lineWidth=1.25;for(let d of c.values()){let[p,h]=[l(s),l(d)],[u,x]=[p.left+Math.min(p.width/2,4),p.top+Et],[m,k]=[h.left+Math.min(h.width/2,4),h.top-5];i.beginPath(),i.moveTo(u,x),i.bezierCurveTo(u,(x+k)/2+6,m,(x+k)/2-6,m,k),i.stroke(),i.fill(new Path2D(`M${m-3.5} ${k-1}h7l-3.5 7z`))}}function Ht(r,[t,e],s){let{width:n,height:i}=r,[o,a]=[r.x(t),r.x(e)];r.tint(.13,[o,0,a-o,i],Ut);for(let h of[o,a-1])r.tint(1,[Math.round(h),0,1,i],Ut);if(!s||a<0||o>n)return;let l=O(e-t),c=r.measure(l)+10,d=(Math.max(o,0)+Math.min(a,n))/2,p=Math.min(Math.max(d-c/2,0),n-c);r.tint(1,[p,1,c,_-3],"#1967d2"),r.write(l,p+5,_/2,c,"#fff")}var at=5,ke=4,At=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new J(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#s(U(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),St(s,n=>{let{start:i,end:o,limit:a,span:l}=t,c=this.#s(n),d={start:o,end:i}[c]??n*a;return{move(p){let[h,u]=[Math.min(Math.max(p,0),1)*a,(p-n)*a];c==="inside"?t.show(i+u,o+u):t.show(Math.min(d,h),Math.max(d,h))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,a=(o-4)/2,l=t.allRows.filter(({band:h})=>h.host<=0),c=[...D(l,({band:h})=>h).values()].flatMap(h=>h.slice(0,ke)).filter(({band:h})=>h.kind==="kernels"||h.kind==="events"&&!h.track).slice(0,4*ke).map(h=>({...h,top:h.band.kind==="kernels"?2+a:2}));if(c.some(({band:h})=>h.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&Ht(s,e,!1),n.isWhole)return;let d=Math.min(s.x(n.start),i-3),p=Math.max(s.x(n.end),d+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,d,o],"#000"),s.tint(.65,[p,0,i-p,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(d,.75,p-d,o-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||o<a-at||o>l+at?"outside":l-a<3*at?"inside":o<a+at?"start":o>l-at?"end":"inside"}};var ye=60,ks=16,Xt={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function ve(r,t,e,s){let n;t.addEventListener("pointermove",c=>n=U(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let d=c.deltaMode?ks:1,[p,h]=[c.deltaX*d,c.deltaY*d],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(p)>Math.abs(h))){if(e.isWhole)return;e.pan((p||h)/t.clientWidth)}else if(u||r.matches(":focus")&&!(e.isWhole&&h>0)){let x=u&&Math.abs(h)<40?h/100:h/300;e.zoom(Math.exp(Math.min(Math.max(x,-1),1)),U(t,c))}else return;T(c)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,a=!1,l=()=>{let c=performance.now();for(let[d,p]of o)c<=p||(Xt[d](e,Math.min(c-p,100),n??s()),o.set(d,c));a=o.size>0,a&&requestAnimationFrame(l)};r.addEventListener("keydown",c=>{if(W(c))return o.clear();c.code in Xt&&(T(c),!o.has(c.code)&&(o.set(c.code,performance.now()+ye),Xt[c.code](e,ye,n??s()),a||l()))}),r.addEventListener("keyup",c=>o.delete(c.code)),r.addEventListener("blur",()=>o.clear())}var Rt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var ys=3,Lt=class{focus;onFocus=()=>{};redraw=ft(()=>this.#h());#t;#e;#s;#n;#o=f("div","corner");#i=f("div","names");#r=f("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new rt(t.profile),this.view=new Rt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new J(e),this.#n=new At(this.view,e);let n=this.#s.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=f("div",{class:"frame",...i},this.#n.element,this.#r),S(this.#r,this.#i,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),ve(this.element,n,this.view,()=>this.#a()),St(n,(o,a)=>this.#d(o,a)),n.className="lanes",n.addEventListener("pointermove",o=>this.#f(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new rt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:i}=this.scene.rowOf(t),o=i+G-n;this.#r.scrollTop=Math.min(Math.max(s,o),i-_),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,a)=>[Math.min(o[0],a[0]),Math.max(o[1],a[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let o=this.scene.open.has(n);return fe(s,t[n],o,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[n],!o),this.#i.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:vs(s)};return f("div",i,s.name)});S(this.#i,this.#o,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#s,this,this.#t],{clientHeight:o,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let l=be(t,s,e,{scroll:a,range:i,focus:n});this.#o.textContent=l?K(l,e.span*10):"",this.#n.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#p(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#s,o=t.clientY-n.getBoundingClientRect().top,a=o<_?-1:o+this.#r.scrollTop,l=e.timeAt(U(n,t)),c=ys*e.span/i,d=s.rows.find(({top:p})=>a>=p&&a<p+G);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:h})=>a>=p&&a<p+h),bar:d?s.nearest(d,l,c):-1}}#d(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:a,bar:l}=this.#p(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let h=a<0?i:s.range?.[1-a]??i;return{move:u=>{let x=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(h,x),Math.max(h,x)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:d},{scrollTop:p}]=[n,this.#r];return{move:(h,{clientY:u})=>{n.show(c+(t-h)*d,c+(1+t-h)*d),this.#r.scrollTop=p+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#p(t),a=s||t.shiftKey,l=o>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),d=c&&c.start[E(c.end,e)]<=e,p=i?.counter?E(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...$t(this.scene,o));else if(i?.counter&&p>=0){let{name:h,value:u,time:x,isBytes:m}=i.counter,k=`since ${K(x[p],this.view.span/1e3)}`;this.#e.show(t,f("b","",`${h} = ${(m?V:zt)(u[p])}`),k)}else i?.band?.kind==="kernels"&&d?this.#e.show(t,f("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function vs({name:r,band:t,counter:e}){return e?.isBytes?`${r}: live arrays, up to ${V(Tt(e)[1])}`:e?`${r}: a counter, from ${Tt(e).map(zt).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var Ms=.004,$s=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Ss={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},Os={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Nt=class{#t;#e;#s=pt("Search events",()=>this.#i());#n=f("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new Lt(t,e,s),{view:o}=i,a=$s.map(([m,k])=>f("span","",f("kbd","",m),` ${k}`)),l=t.profile.data.isForeign?Os:Ss,c=Object.entries(l).map(([m,k])=>f("span","",ut(t.profile.data.tones[m]),k)),d=f("div",{class:"help",hidden:!0},f("div","legend",...a),f("div","legend",...c)),p=A("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),h=f("span","controls",this.#s,A("\u2212","Zoom out (S)",()=>o.zoom(2)),A("+","Zoom in (W)",()=>o.zoom(.5)),A("all","Show everything (0)",()=>o.show(0,o.limit)),A("?","Keys, gestures and colours",()=>d.hidden=!d.hidden)),u=m=>{p.ariaExpanded=`${m}`,i.element.hidden=h.hidden=this.#n.hidden=!m,d.hidden=!0};u(!0);let x=f("div","toolbar",p,n,this.#n,h);this.element=f("section","timeline",x,d,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",m=>this.#l(m)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",m=>this.#c(m)),t.listeners.add(m=>this.#o(m)),this.#a()}#o({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#s.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:a,view:l}=i,c=a.nextLit(l.start,-1,1),d=c<0?a.nextLit(l.start,-1,-1):c;d>=0&&l.include(...i.times(d))}i.redraw()}#i(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let l=[t.kind(o),t.text("name",o),t.text("scope",o)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(o,a)=>n(a));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=$t(t,e.bar);S(this.#n,n," \xB7 ",i)}else if(t.litBefore){let n=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";S(this.#n,`${st(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";S(this.#n,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")T(t),this.#s.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!W(t)){T(t);let o=t.shiftKey?-1:1,a=i?e.times(i.bar)[0]:o>0?n.start:n.end,l=s.nextLit(a,i?.bar??-1,o),c=l<0?s.nextLit(-o*(1/0),-1,o):l;if(c<0||!s.litBefore)return;let[d,p]=e.times(c),h=p-d;h&&h<Ms*n.span&&n.frame(d-8*h,p+8*h),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(i?T(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!W(t)&&(T(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,a=n.rows.filter(({from:c,to:d})=>c<d),l=-1;if(o)if(t){let[{from:c,to:d},[p,h]]=[n.rowOf(o.bar),n.block(o.bar)],u=t>0?h:p-1;l=u>=c&&u<d?n.block(u)[0]:-1}else{let c=a[a.indexOf(n.rowOf(o.bar))+e];l=c?n.nearest(c,s.times(o.bar)[0],1/0):-1}else{let c=a.find(({band:d})=>d.kind==="events")??a[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var Z=14,Pt=class{element=f("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=S(this.element,...s.map(h=>h&&f("div","",h)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,a]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,d=o+Z+l<i.width?o+Z:o-Z-l,p=a+Z+c<i.height?a+Z:a-Z-c;n.style.translate=`${Math.max(d,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var Gt=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],Me={report:Gt,page:Gt,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function Vt(r,t,e){let s=f("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>Es(u,t)});r.attachShadow({mode:"open"}).append(f("style","",le),s);let[n,i]=[new xt(s),new Pt],{data:o}=t.profile,a=Me[e]===Gt,l=t.profile.ends.length>0||o.timeline.counters.length>0,c=Me[e].filter(u=>a?u==="Devices"?o.deviceTables.length>0:o.isForeign&&u==="Source"?o.source.length>0:o.isForeign&&u==="Kernels"?o.hasKernels:u==="Timeline"?l:o.source.length>0||l:!0),d=new gt(t,e==="counts"),p={Source:()=>new vt(t),Branches:()=>new mt(t,d),Flame:()=>new yt(t,d,i),Ops:()=>new ot(t,"ops"),Kernels:()=>new ot(t,"kernels"),Devices:()=>new wt(t)},h=c.filter(u=>u in p).map(u=>[u,p[u]()]);if(a&&s.append(ie(o),re(t),oe(o)),a&&s.append(...ae(t,i)),c.includes("Timeline")){let u=h.length?void 0:Wt(t);s.append(new Nt(t,n,i,u).element)}if(h.length){let{element:u,refresh:x}=he(t,Object.fromEntries(h),Wt(t));d.onChange=x,s.append(u)}a&&s.append(te(t)),s.append(se(t,a),i.element)}function Es(r,t){let e=r.key===" "||r.key==="Enter",s=!(r.shiftKey||r.ctrlKey||r.metaKey||r.altKey);r.key==="Escape"&&Object.keys(t.selection).length?(T(r),t.select({})):e&&s&&r.stopPropagation()}var $e=.01,Ts=.1,As=["python","compile","dispatch","transfer"];function Se({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}function Oe(r,t,e){let{bars:s,ends:n,sites:i,data:o}=r,a=()=>new Float64Array(r.siteCount),[l,c,d,p,h,u]=Array.from({length:6},a),[x,m,k,g,b,w,y]=Array.from({length:7},a),v={python:l,compile:c,dispatch:d,transfer:p,sync:p,wait:h},$=Object.keys(o.tones).map(M=>v[M]),R=o.roles.indexOf("event"),j=0;for(let{band:M,from:X,to:qt}of r.rows){if(M.kind==="steps"||M.kind==="running")continue;let Yt=M.kind==="kernels"?k:m,Ct=o.timeline.hosts[M.host]?.weight??1,Ae=E(s.start,e-.5,X,qt);for(let L=E(n,t-.5,X,qt);L<Ae;L++){let q=s.site[L],tt=s.length[L],ht=Math.min(n[L],e)-Math.max(s.start[L],t);if(q<0||tt&&!ht)continue;let Y=tt?ht/tt:1,dt=(tt-s.shared[L])*Ct;Y<1&&(j+=Math.min(dt,s.shared[L],ht,tt-ht)),Yt[q]+=dt*Y;let Jt=$[s.tone[L]];!o.isForeign&&Jt&&M.track===0&&(Jt[q]+=dt*Y),o.isForeign&&M.kind!=="spans"&&((Yt===m?u:h)[q]+=dt*Y),s.role[L]===R&&(g[q]+=(s.merged[L]?s.count[L]*Y:1)*Ct,b[q]+=Math.max(s.value[L],0)*(s.merged[L]?Y:1)*Ct)}}let H=(o.timeline.hosts.length?o.timeline.hosts:[o.timeline]).some(({unknown:M})=>Rs(M,t,e)>$e*(e-t));for(let M=0;M<r.siteCount;M++){g[M]=Math.round(g[M]*1e6)/1e6,k[M]*=o.timeline.laneShares[M]??1,i.nested[M]&&i.launcher[M]>=0&&(m[i.launcher[M]]+=m[M]);let X=r.kind(M)==="op"&&g[M]>0;y[M]=+(X&&(H||i.unseen[M]>0))}return{amounts:{...{python:l,compile:c,dispatch:d,transfer:p,waited:h,unsplit:u,inferred:x,host:m,device:k},count:g,bytes:b,scaled:w,unseen:y},time:e-t,isRange:!0,isRough:j>$e*(e-t),lacksKernels:H}}function Rs(r,t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}var _t=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=!1;#s=!1;#n=!1;#o=!1;#i;constructor(t,e,s){let{amounts:n}=this.#i=e,i=0;for(let o of s){for(let c of As)this.parts[c]+=n[c][o];this.parts.host+=n.unsplit[o];let a=e.isRange&&!t.data.isForeign;this.parts[a?"wait":"device"]+=n.waited[o],t.sites.nested[o]?i+=n.host[o]:this.host+=n.host[o];let l=t.kind(o);this.device+=n.device[o],this.calls+=l==="op"?n.count[o]:0,this.count+=Math.max(n.count[o],0),this.bytes+=n.bytes[o],this.#t+=n.inferred[o],this.#e||=n.scaled[o]>0,this.#s||=n.unseen[o]>0,this.#n||=n.count[o]<0,this.#o||=l==="kernel"}this.host||=i,this.cost=Object.values(this.parts).reduce((o,a)=>o+a),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#i,n=this[t],i=t==="device"||t==="count"&&this.#o,o=t==="device"?this.#s:t==="count"&&this.#n;if(!n)return o?"unknown":"";let a=t==="calls"||t==="count",l=this.#t+(this.#e?this.parts.device:0),c=(a?!Number.isInteger(n):e)||t==="cost"&&l>Ts*n||i&&(this.#e||o);return(i&&s?"\u2265":c?"~":"")+(a?P(n):O(n))}};async function lt(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,a)=>a?.$?a.$==="float"?Ls(i,a):Ns(i,a):a)}function Ee(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function Ls(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=r[t+n*e+i];return new Float64Array(s.buffer)}function Ns(r,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(i);for(let l=0;l<n;l++){let c=256**l,d=e+l*s;for(let p=0;p<s;p++)a[p]+=r[d+p]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let d=r[e+l]&1&&n;a[l]=c+=d?-(a[l]+1)/2:a[l]/2}return a}var ct=class{selection={};detail="";listeners=new Set;#t;#e;constructor(t,e){this.profile=new nt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?Oe(e,...t):Se(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(o=>this.isPicked(o)),i=new Uint8Array(s.parent.length);s.parent.forEach((o,a)=>{i[a]=+(n[s.steps.place[s.step[a]]]||i[o]>0)}),this.#e=Uint8Array.from(s.ofSite,(o,a)=>{let l=[void 0,t.text("name",a),t.text("op",a)];return+((!this.hasLine||i[o]>0)&&l.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t){return new _t(this.profile,this.totals,t)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#s({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}linkChanged(){this.profile.data.leftOut.length&&this.#s({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#s({});try{this.profile=new nt(await lt(await this.kernel.fetchAll())),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#s({data:this.detail==="done"})}}#s(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function Ps(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||_s(s)}async function _s(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,i=f("div");try{let o=new et(()=>globalThis.nbprofLinks?.get(n)),a=new ct(await lt(Ee(e.textContent??"")),o);r.append(i),Vt(i,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])r.addEventListener(l,()=>a.linkChanged())}catch(o){i.remove(),r.append(Te(o))}}var Cs={async render({model:r,el:t}){let e=t.appendChild(f("div"));t.classList.add("nbprof-widget");try{let s=new et(()=>r),n=new ct(await lt(Bt(r.get("_data"))),s),i=()=>n.select(r.get("selection"),s);return Vt(e,n,r.get("_shows")),i(),r.on("change:selection",i),()=>r.off("change:selection",i)}catch(s){e.replaceWith(Te(s))}}};function Te(r){return console.error(r),f("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return Ce(Fs);})();
