"use strict";var nbprof=(()=>{var Qt=Object.defineProperty;var Ss=Object.getOwnPropertyDescriptor;var Os=Object.getOwnPropertyNames;var Es=Object.prototype.hasOwnProperty;var As=(r,t)=>{for(var e in t)Qt(r,e,{get:t[e],enumerable:!0})},Ts=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of Os(t))!Es.call(r,n)&&n!==e&&Qt(r,n,{get:()=>t[n],enumerable:!(s=Ss(t,n))||s.enumerable});return r};var Rs=r=>Ts(Qt({},"__esModule",{value:!0}),r);var wi={};As(wi,{start:()=>ui,widget:()=>gi});function d(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return $(s,...e)}function $(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function A(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return d("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function K(r,t,e){let s=d("select",{"aria-label":r,onchange:e,onkeydown:Me});return $(s,...t.map(n=>d("option",{},n))),{select:s,element:d("label","",r,s)}}function $t(r,t){return d("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t,onkeydown:Me})}function Me(r){let t=r.key.length===1&&"acvxyz".includes(r.key.toLowerCase());r.key==="Escape"||r.key==="Enter"&&r.shiftKey||(t||!(r.ctrlKey||r.metaKey))&&r.stopPropagation()}function C(r){r.preventDefault(),r.stopPropagation()}function H(r){return r.ctrlKey||r.metaKey||r.altKey}function T(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?d("code","",t):t)}function Mt(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var mt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:a},[l]=[])=>{o===e&&(t.off("msg:custom",i),l?s(te(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function te(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var V=20,ee=40,B=class{#t=[];#e=[];#n=d("div",{class:"row head",role:"row"});#s=d("div",{class:"body",role:"rowgroup"});#i="";#o=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#d(o)};this.element=d("div",i,this.#n,this.#s),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#i]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#n.children].findIndex(i=>i.matches(":focus-within"));$(this.#n,...t.map(Ns)),this.#n.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#n.offsetHeight;this.#a=n>0?void 0:t;let i=t*V;if(!(t<0||n<=0)&&(i<s.scrollTop||i+V>s.scrollTop+n)){let o=i<s.scrollTop?i:i+V-n;s.scrollTop=e?i-V*Math.floor(n/V/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/V,this.#e.length);return Math.max(Math.floor(t/ee)-1,0)*ee}#l(){let t=this.#r=this.#c(),e=t+3*ee+Math.ceil(this.element.clientHeight/V),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));$(this.#s,...s.length?s:[d("div","nothing",this.#i)]),this.#s.style.paddingTop=`${t*V}px`,this.#s.style.height=this.#e.length?`${this.#e.length*V}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((i,o)=>{let a={class:this.#t[o].style,role:"gridcell"};return d("div",a,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#o=e,(o||i.detail===2?t.toggle:t.choose)?.())};return d("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||H(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/V)-2,o=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+i),PageUp:()=>this.#p(e-i),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(C(t),a[t.key]())}#p(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function Ns({title:r,style:t,meaning:e,sort:s,sorted:n}){return d("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?d("button",{type:"button",onclick:s},r):r)}var Se=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function S(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of Se.slice(0,-1)){let s=r/e;if(s>=.9995)return`${S(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${S(r)} ns`:"0"}function J(r,t,e=r){if(!r)return"0";let[s,n]=Se.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${S(r/n,Math.max(i,0))} ${s}`}function L(r){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${S(s,s>=9.95?0:1)} ${t}`}return`${S(r)} B`}function P(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function Z(r,t){return`${S(r)} ${t}${r===1?"":"s"}`}function se(r){return Number.isInteger(r)&&Math.abs(r)<1e15?S(r):String(Number(r.toPrecision(4)))}function it(r,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let i=r/n;if(i>=.9995)return`${S(i,i>=9.95?0:1)} ${s}${t}`}return`${S(r)} ${t}`}function I(r,t,e,s=O){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let a=`width:${100*o/e}%;background:${r[i]}`;return d("i",{style:a,title:`${i}: ${s(o)}`})});return d("span","meter",...n)}function ot(r){return d("i",{class:"swatch",style:`background:${r}`})}var Ps=.1,Ls=200,Is=30,St=class{#t;#e;#n=new B("Branches","treegrid");#s=new Map;element=this.#n.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let p=i?.parent;p;p=p.parent)this.#s.set(p.key,!0);let o=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let p;p=l.pop();){let f=e.children(p),u=!e.isBottomUp&&p.total[s]>Ps*o&&a.length<Ls,w=this.#s.get(p.key)??u;if(p===i&&(c=a.length),a.push(this.#o(p,o,f.length?w:void 0)),w)for(let m=f.length;m--;)l.push(f[m])}let h=this.#t.totals.isRange?"in this range":"here";this.#n.show(this.#i(),a,`There are no such events ${h}.`),i&&this.#n.reveal(c)}#i(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:a,kind:l,name:c,library:h,place:p,total:f}=t;return{cells:()=>{let{measure:b,isBottomUp:k,counted:x}=i,{self:y,total:v}=i.amounts(t),M=i.label(t),F=b==="calls"||b==="count",et=b==="device"?"device":F?"dispatch":f.mainCause,D=b==="cost"?f.parts:{[et]:f[b]},W=`margin-left:${Math.min(a,Is)*10}px`;return[f.text(b),f[b]>=e/200&&e>0&&P(f[b],e),I(n.profile.data.tones,D,e,F?S:O),(k?v:y)?.text(b),(n.profile.data.isForeign?y:f).text(l?"count":x),[d("span",{class:s===void 0?"leaf":"twisty",style:W}),(l||h)&&d("span","tag",l||h),p&&!h&&d("span","muted",`${p.label} `),(c!=="<module>"||!p?.code)&&d(p&&!h?"b":"span","",`${M} `),M!==c&&d("span","muted",c),p&&d("span",h?"muted":"",h?p.label:p.code)]]},depth:a,open:s,toggle:()=>{this.#s.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:h?"library":"",marked:i.isMarked(t)}}};var Ot=class{#t;#e=new Map;#n=new Map;#s=new Map;#i;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#i=t.sites.whole;e?.described.site.forEach((o,a)=>this.#e.set(o,a));for(let o of this.#e.keys())this.#s.set(o,[]);s.forEach((o,a)=>this.#s.get(o)?.push(a));let[n,i]=[0,0];e?.kernels.site.forEach((o,a)=>{this.#n.set(o,{row:a,op:n,neighbour:i}),n+=e.kernels.ops[a],i+=e.kernels.inputs[a]+e.kernels.consumers[a]})}kernelOf(t){return this.#i[t]}parts(t){return this.#s.get(t)??[]}rank(t){return this.#e.get(this.#i[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,i=this.#n.get(t);if(!e||!i)return;let{kernels:o,ops:a,neighbours:l}=e,{row:c}=i,h=(u,w,m)=>({count:m,shown:Array.from({length:w},(g,b)=>({kernel:l.site[u+b],label:s[l.label[u+b]],value:s[l.value[u+b]]}))}),p=u=>({op:s[a.op[u]],does:s[a.does[u]],shape:s[a.shape[u]],place:n[a.place[u]],share:a.share[u],flops:a.flops[u],bytes:a.bytes[u]}),f=i.neighbour+o.inputs[c];return{flops:o.flops[c],bytes:o.bytes[c],ops:Array.from({length:o.ops[c]},(u,w)=>p(i.op+w)),allOps:o.allOps[c],inputs:h(i.neighbour,o.inputs[c],o.allInputs[c]),consumers:h(f,o.consumers[c],o.allConsumers[c]),hlo:e.hlo[c]}}};var rt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,i)=>({band:s,depth:i,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new Ot(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function _(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var _s="Also show the frames that only pass a call on",Et=class{onChange=()=>{};#t;#e=()=>{this.#o.hidden=!this.#s.checked,this.onChange()};#n=K("from",["top down","bottom up"],this.#e);#s=d("input",{type:"checkbox",onchange:this.#e});#i=d("input",{type:"checkbox",onchange:this.#e});#o=d("label",{hidden:!0,title:_s},this.#i,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,a=n.filter((h,p)=>s.sites.kind.includes(p)),l=o.unfolded.steps.library.some(h=>i[h]!=="");this.countsOnly=e,this.#a=K("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=K("by",c,this.#e),this.controls=[this.#n.element,...e?[]:[this.#a.element,this.#c.element],...l?[d("label","",this.#s,"library frames"),this.#o]:[]]}get isBottomUp(){return this.#n.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#s.checked?this.#i.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:o,uncounted:a}=t.totals.amounts,l=this.#a.select.value,c=u=>l==="all"?!(e.sites.nested[u]&&this.measure==="host"):l===e.kind(u),h=e.sitesWhere(u=>c(u)&&(s[u]||n[u]||i[u]||o[u]||a[u])),p=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:p,depth:-1,step:-1,sites:h,total:t.sum(h)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[f,u]of _(t.sites,w=>a[w].at(c))){if(f===void 0)continue;let[w,m]=[s[o.name[f]],s[o.library[f]]],[g,b]=[i[o.kind[f]]??"",n[o.place[f]]],k=`${t.key}/${w} ${g} ${b?.file}:${b?.line}`,x=e.sum(u);h.push({key:k,parent:t,depth:l,step:f,name:w,library:m,kind:g,place:b,sites:u,total:x})}let{measure:p}=this;return h.sort((f,u)=>u.total[p]-f.total[p]||u.total.count-f.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l);if(this.isBottomUp){let a=c=>n[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(a))}}let i=a=>e.profile.data.isForeign||s.kind[a]<0&&(t.library!==""||!s.library[a]),o=t.sites.filter(a=>!n[a].slice(t.depth+1).some(i));return{self:e.sum(o),total:t.total}}label({kind:t,name:e,sites:s}){let{profile:n}=this.#t,i=s.find(o=>t==="kernel"&&n.text("name",o)===e);return i===void 0?e:n.label(i)}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(a=>o?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(a=>e?.[a]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(l=>i.place(l))),a=o.size===1?[...o][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var At=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new B(e)),this.note=d("div","hint","These tables are of the whole profile, not of the range."),this.element=d("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([l,c],h,p)=>({title:l,meaning:c,style:h===p.length-1?"code":h?"number":"number strong"})),a=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let p=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:p}});this.#e[i].show(o,a,"")})}};function Oe(r){let{tones:t}=r.profile.data,{peaks:e,rows:s,remarks:n}=r.profile.data.efficiency,i=n.map(l=>d("div","hint muted",...T(l)));if(!s.length)return d("section","",...i);let o=(l,c)=>d("tr","",...c.map(h=>d(l,"",h))),a=s.map(({device:l,compute:c,memory:h,share:p,verdict:f,place:u})=>{let w=I(t,{device:Math.min(p,1)},1,()=>P(p,1)),m=A(u.label,u.file,()=>r.toggle({place:u}),"link"),g=d("code",{title:u.code},u.code),b=o("td",[l,c,h,p<0?"":w,f,m,g]);return r.listeners.add(()=>b.classList.toggle("marked",r.isPicked(u))),b});return d("section",{class:"efficiency","aria-label":"Roofline"},d("div","",d("b","","Roofline "),d("span","muted",e)),d("table","",o("th",["device","compute","memory","","bound","line",""]),...a),...i)}var Tt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(d("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=Ee(gt(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",Cs(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function Cs(r){let t=r.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function gt(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function Ee([r,t,e]){return(.299*r+.587*t+.114*e)/255}function Rt(r){return Ee(r)>.5?"#111":"#fff"}var Nt=20,Bs=.001,Fs=4e3,Pt=class{#t;#e;#n;#s=d("div","boxes");#i=new Map;#o="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#n=s,this.controls=e.controls;let n=a=>this.#l(a),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=d("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#s)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#i.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:p})=>p[e]&&`${this.#o}/`.startsWith(`${h}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:h}of i)for(let p of t.children(c)){let f=p.total[e]/n.total[e];if(!(f>=Bs)||this.#i.size>=Fs)break;this.#a(p,h,f,s),i.push({parent:p,left:h}),h+=f}let o=!s.total[e],a=d("div","nothing",`Nothing here has any ${e} to draw.`);$(this.#s,...o?[a]:this.#i.values());let l=Math.max(...[...this.#i.keys()].map(({depth:c})=>c));this.#s.style.height=o?"":`${(l+2)*Nt}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:p,place:f,total:u,sites:w}=t,m=o?"dispatch":u.cost?u.mainCause:"device",g=l.data.tones[p||!t.parent?"step":m],b=a&&!w.some(M=>a[M]),k=h==="compile"?`compile ${c}`:this.#e.label(t),x=!f||p?k:`${f.label} ${f.code||c}`,y=`${u.text(i)} \xB7 ${P(u[i],n.total[i])}`,v=d("div",{class:`box ${b?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*Nt}px;background:${g};color:${Rt(gt(g))}`,onclick:M=>this.#c(t,M.detail===2),onpointermove:M=>this.#n.show(M,d("b","",`${h||p} ${h==="kernel"?M:c}`),h==="kernel"&&M!==c&&c,f&&d("code","",`${f.label} ${f.code}`),`${i} ${y}`,d("span","muted","Double-click to zoom"))},s>.015&&d("span","",`${p&&`${p}: `}${x}  ${u.text(i)}`));this.#i.set(t,v)}#c(t,e){this.#r=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#n.hide(),this.update()}#l(t){if(H(t)||t.shiftKey)return;let e=[...this.#i.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;C(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(o.depth+1)*Nt,this.element];this.element.scrollTop=Math.min(Math.max(l,a+Nt-c),a)}};function ne(r){let t=d("span","chips"),e=(s,n)=>{let i=()=>r.select({...r.selection,...n});return A(d("span","",s),"Clear this (Esc)",i,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=r,[a,l]=n??[0,0],c=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],h=`${O(l-a)} from ${J(a,(l-a)/100)}`;$(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function Ae(r,t){let e=d("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${r.detail} ${r.kernel?.isLinked}`;o!==s&&$(e,...zs(r)),s=o};r.listeners.add(n),n();let i=t?r.profile.data.notes:[];return d("footer","",...i.map(o=>d("div","",...T(o))),e)}function zs(r){let{leftOut:t}=r.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:r.detail==="done"||!r.kernel?[e]:!r.detail&&r.kernel.isLinked?[e,A("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[e,...T('For all of it, run the cell again or use `p.save("report.html")`.')]}function Re({wall:r,counts:t}){return d("header","",d("b","wall",O(r)),d("span","muted",t.join(" \xB7 ")))}function Ne({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:a})=>d("span",{title:a,class:o?"":"muted"},ot(e[i]),`${i} ${O(o)} `,o>0&&d("span","muted",P(o,r))));return d("section","split",I(e,s,r),d("div","legend",...n))}function Pe(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data;return d("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>Ks(r,n,i+1)),e&&d("p","muted",...T(e)),s&&d("p",`verdict ${s.isHealthy?"healthy":""}`,d("b","",`${s.title} `),...T(s.text)))}function Ks(r,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...a]},l){let c=d("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),h=p=>{if(p.target.matches(".link"))return;let f=c.open&&r.isPicked(o);c.open&&!f&&p.preventDefault(),r.pick(f?{}:{place:o})};return r.listeners.add(()=>c.classList.toggle("marked",r.isPicked(o))),$(c,d("summary",{onclick:h},d("span","title",`${l}. `,...T(t)),d("span","worth",n),Te(r,o)),d("div","explanation",o.code&&d("div","",d("code","",o.code)),e&&d("div","",...T(e)),s&&d("div","",d("b","","Fix: "),...T(s)),a.length>0&&d("div","muted","See also",...a.map(p=>Te(r,p)))))}function Te(r,t){return A(t.label,t.code||t.file,()=>r.toggle({place:t}),"link")}var Le=`.buffers .needs {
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
.buffers .has-pick path {
  filter: opacity(0.45);
}
.buffers .has-pick .picked {
  fill: currentcolor;
  filter: opacity(0.7);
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
}
.buffers .phases span + span {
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
`;var Ds=1.14,Ie=20,Lt=class{at=0;#t;#e=1;#n=ie("path",{class:"picked"});#s=d("div","position");#i=d("div","phases");#o;#r;constructor(t,e,s){this.#r=s,this.#o=d("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=d("div","schedule",this.#o,this.#i)}draw(t,e,s,n){this.#t=t;let i=t.positions.length,o=Array.from(t.positions,()=>0),a=t.levels.map(p=>o=o.map((f,u)=>f+p[u]));this.#e=Ds*Math.max(e,o[t.peak],1);let l=a.map((p,f)=>ie("path",{d:this.#c(p),fill:s[f].colour})),c={viewBox:`0 0 ${i} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;$(this.#o,$(ie("svg",c),...l.reverse(),this.#n),d("div",{class:"total",style:h},L(e)),this.#s),this.#o.ariaValueMax=`${t.count}`,$(this.#i,...Ws(t,n).map(({name:p,length:f})=>d("span",{style:`width:${100*f/i}%`,title:p},p))),this.#a(t.peak)}mark(t){this.#n.setAttribute("d",t?this.#c(t):""),this.#o.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#s.style.left=`${100*(this.at+.5)/e.length}%`,this.#o.ariaValueNow=`${e[this.at]+1}`,this.#o.ariaValueText=`op ${S(e[this.at]+1)} of ${S(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#o.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-Ie,PageDown:Ie},Home:-1/0,End:1/0}[t.key];s===void 0||H(t)||(C(t),this.move(this.at+s))}};function Ws({phase:r},t){let e=Array.from(r,i=>t[i].replace("recomputed","backward")),s=Math.ceil(e.length/16),n=[];return e.forEach((i,o)=>{let a=e.slice(Math.max(o-s,0),o+s+1).filter(Boolean),c=2*a.filter(p=>p==="backward").length>a.length?"backward":n.length>1?"":"forward",h=n.at(-1);h?.name===c?h.length++:n.push({name:c,length:1})}),n.length>1?n:[]}function ie(r,t){let e=document.createElementNS("http://www.w3.org/2000/svg",r);for(let[s,n]of Object.entries(t))e.setAttribute(s,n);return e}var[Hs,_e,Us]=[0,1,4],Gs=4,Xs=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],It=class{#t=K("program",[],()=>this.update({}));#e=K("group by",["line","layer","nothing"],()=>this.#u());#n=A("Peak","Go back to the peak",()=>this.#h.move(this.#p?.peak??0));#s=d("div","needs");#i=d("div","legend");#o=d("div");#r=new B("Buffers","treegrid");#a=new Set;#c;#l;#h;constructor(t,e){this.#l=t,this.#h=new Lt(e,n=>this.#O(n),()=>this.#u()),this.controls=[this.#t.element,this.#e.element,this.#n];let s=[this.#s,this.#h.element,this.#i,this.#r.element];this.element=d("div","buffers",...s,this.#o)}get#d(){return this.#l.profile.data}get#p(){return this.#c?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:i}=this.#t;if(n.length!==s.length){let l=s.map(c=>d("option",{},`${c.name} (${L(c.total)})`));$(n,...l)}i.hidden=s.length<2;let o=t&&e!==this;if(o&&!this.#m(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#m(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#c&&this.#v(s[n.selectedIndex]),this.#$(o);let a=this.#u();o&&this.#r.reveal(a.findIndex(l=>l.marked)),this.#l.askForDetail()}#v(t){let{plan:e,total:s,headline:n,remarks:i}=this.#c=t;$(this.#s,n),$(this.#o,...i.map(o=>d("div","hint",...T(o)))),this.#h.element.hidden=this.#i.hidden=this.#r.element.hidden=!e,e&&this.#h.draw(e,s,this.#f,this.#d.strings)}#$(t){let e=this.#p,s=this.#m(e);if(!e||!s.length)return this.#h.mark(void 0);let n=Array.from(e.positions,(i,o)=>at(e,oe(e,o,s)));this.#h.mark(n),t&&!n[this.#h.at]&&this.#h.move(n.indexOf(Math.max(...n)))}#m(t){if(!t||!this.#l.hasLine)return[];let{places:e}=this.#d;return[...t.place.keys()].filter(s=>this.#l.isPicked(e[t.place[s]]))}#u(){let[t,{at:e}]=[this.#p,this.#h];if(!t)return[];this.#n.disabled=e===t.peak;let s=this.#f.map(({name:a},l)=>t.levels[l].some(Boolean)&&d("span","",this.#y(l),`${a} ${L(t.levels[l][e])}`));$(this.#i,d("b","",this.#x(t,e)),...s);let n=oe(t,e),i=this.#e.select.value==="nothing"?n.map(a=>this.#g(t,a,0)):this.#M(t,n).flatMap(a=>this.#S(t,a)),o=Ce(t,e)-at(t,n);if(o>=1){let a=()=>[...this.#b(o),"","","smaller buffers","",""];i.push({cells:a,style:"muted"})}return this.#r.show(Xs,i,"Nothing is held here."),i}#M(t,e){let{places:s,strings:n}=this.#d,i=this.#e.select.value==="line",o=new Map;for(let a of e){let[l,c]=[s[t.place[a]],n[t.scope[a]]],h={key:`layer ${c}`,name:c||"(in no layer)"};t.band[a]===Hs?h={key:"arguments",name:"arguments"}:i&&(h={key:`line ${l?.file}:${l?.line}`,place:l}),o.has(h.key)||o.set(h.key,{...h,buffers:[]}),o.get(h.key)?.buffers.push(a)}return[...o.values()].sort((a,l)=>at(t,l.buffers)-at(t,a.buffers))}#S(t,{key:e,name:s,place:n,buffers:i}){let o=this.#a.has(e),a=()=>{this.#a.delete(e)||this.#a.add(e),this.#u()},l=f=>this.#l.isPicked(this.#d.places[t.place[f]]),c=()=>{let f=s??(n?.code||"(no source)"),u=d("span","muted",`  ${Z(i.length,"buffer")}`),w=i.map(m=>this.#d.strings[t.scope[m]]);return[...this.#w(t,i),[d("span","twisty"),d("span",{title:f},f),u],s?"":Vs(w),n?.label]},h=n?()=>this.#l.toggle({place:n},this):a,p=o?i.map(f=>this.#g(t,f,1)):[];return[{cells:c,depth:0,open:o,toggle:a,choose:h,marked:i.some(l)},...p]}#g(t,e,s){let{places:n,strings:i}=this.#d,o=n[t.place[e]];return{cells:()=>{let[c,h]=[i[t.madeIn[e]],i[t.scope[e]]],p=t.band[e]===Us?"not written yet":c!=="forward"&&c,f=s?[d("span","leaf"),d("span","leaf")]:[];return[...this.#w(t,[e]),[...f,`${this.#k(t,e)} `,p&&d("span","tag",p)],d("span",{title:h},h),o&&d("span",{title:o.code},`${t.inferred[e]?"~":""}${o.label}`)]},depth:s,choose:o&&(()=>this.#l.toggle({place:o},this)),marked:this.#l.isPicked(o)}}#w(t,e){let s=a=>e.filter(l=>t.band[l]===a),n=this.#f.map((a,l)=>at(t,s(l))),i=this.#f.map(({colour:a},l)=>{let c=`width:${100*n[l]/(this.#c?.total||1)}%;background:${a}`;return n[l]>0&&d("i",{style:c})});return[...e.some(a=>!Number.isNaN(t.bytes[a]))?this.#b(at(t,e)):["unknown",""],d("div","meter",...i),n[_e]?L(n[_e]):""]}#b(t){return[L(t),P(t,this.#c?.total??0)]}#O(t){let e=this.#p;if(!e)return[];let s=oe(e,t).slice(0,Gs);return[d("b","",this.#x(e,t)),...s.map(n=>{let i=d("span","muted",this.#d.places[e.place[n]]?.label),o=`${L(e.bytes[n])} ${this.#k(e,n)} `;return d("span","",this.#y(e.band[n]),o,i)})]}#x(t,e){let s=`op ${S(t.positions[e]+1)} of ${S(t.count)}`;return`${L(Ce(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#k(t,e){return`${this.#d.strings[t.shape[e]]} ${this.#d.strings[t.op[e]]}`}#y(t){return ot(this.#f[t].colour)}};function oe(r,t,e=[...r.first.keys()]){let s=r.positions[t];return e.filter(n=>r.first[n]<=s&&s<=r.last[n]).sort((n,i)=>(r.bytes[i]||0)-(r.bytes[n]||0))}function Ce(r,t){return r.levels.reduce((e,s)=>e+s[t],0)}function at(r,t){return t.reduce((e,s)=>e+(r.bytes[s]||0),0)}function Vs(r){let[t,...e]=new Set(r.filter(Boolean));return e.length?`${t} and ${S(e.length)} more`:t}var Be="";var _t=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Fe=`.row > .code.described {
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
`;var ze=`.layers .row > .work {
  width: 92px;
}
.layers .row > .recomputed {
  min-width: 78px;
}
.layers .where {
  margin-left: 10px;
  font-size: 11px;
}
`;function re({rows:r,outside:t},e){let s=[];for(let{name:n,parent:i,isMember:o}of r){let a=s[o?r[i].parent:i];s.push(a?`${a}/${e[n]}`:e[n]||t)}return s}function Ke({layers:r,strings:t},e){let s=e&&r?.rows[re(r,t).indexOf(e)];if(!s)return new Set;let n=new Set(s.scopes);r.parent.forEach((a,l)=>n.has(a)&&n.add(l));let{site:i,scope:o}=r.pieces;return new Set(i.filter((a,l)=>n.has(o[l])))}function je({profile:r,totals:t,matches:e},s){let{parent:n,pieces:i,flops:o,measure:a}=s,{sites:l,data:c}=r,h=Array.from({length:n.length+1},()=>ae(s,[])),p=u=>h[u<0?n.length:u];i.site.forEach((u,w)=>{let m=p(i.scope[w]),g=y=>t.amounts[y][u]/(l[y][u]||1),[b,k]=[i.device[w]*g("device"),i.host[w]*g("host")];m.device[i.phase[w]]+=b,m.rough+=i.rough[w]*g("device"),m.host+=k,m.isUnseen||=t.amounts.unseen[u]>0||!c.hasKernels,m.isMatched||=!!e?.[u];let x=l.place[u];m.byPlace.set(x,(m.byPlace.get(x)??0)+(a==="host"?k:b))});let f=s.phases.length+1;o?.forEach((u,w)=>h[Math.floor(w/f)].flops[w%f]=u);for(let u=n.length;u--;)De(p(n[u]),h[u]);return h}function ae({phases:r},t){let e=()=>Array(r.length+1).fill(0),s={isUnseen:!1,isMatched:!1},n={device:e(),flops:e(),rough:0,host:0,byPlace:new Map,...s};for(let i of t)De(n,i);return n}function De(r,t){t.device.forEach((e,s)=>r.device[s]+=e),t.flops.forEach((e,s)=>r.flops[s]+=e),r.rough+=t.rough,r.host+=t.host,r.isUnseen||=t.isUnseen,r.isMatched||=t.isMatched;for(let[e,s]of t.byPlace)r.byPlace.set(e,(r.byPlace.get(e)??0)+s)}var Zs=.1,Qs=.1,tn=20,en=["device","dispatch","compile","span"],Ct=class{#t;#e=new B("Layers","treegrid");#n=new Map;#s=new Set;controls=[];#i=d("div","hint");element=d("div","layers",this.#e.element,this.#i);constructor(t){this.#t=t}update(t){let e=this.#t,{layers:s,strings:n,places:i}=e.profile.data;if(!s)return;let[o,a]=[re(s,n),je(e,s)],l=a[s.parent.length],c=_([...s.rows.keys()],b=>s.rows[b].parent),h=o.indexOf(e.selection.name??""),p=t.pick&&t.origin!==this;p&&this.#r(h,s.rows,o);let f=this.#c(s,l),u=[],w=(b,k)=>{let[x,y]=[s.rows[b],o[b]],v=ae(s,x.scopes.map(N=>a[N]));if(e.totals.isRange&&!v.host&&!ct(v.device))return!1;let M=_(c.get(b)??[],N=>s.rows[N].isMember),F=M.get(!0)?.length,et=this.#s.has(y)||!M.has(!1),D=M.get(et)??[],W=lt(s,v)>Zs*lt(s,l),j=h<0&&v.isMatched,st=!x.isMember&&M.has(!1)&&(W||j),E=D.length?this.#n.get(y)??st:void 0,[z]=[...v.byPlace].reduce((N,X)=>X[1]>N[1]?X:N,[-1,0]),Y=`margin-left:${Math.min(k,tn)*12}px`,G={depth:k,open:E,toggle:()=>this.#o(y,!E),choose:()=>e.toggle({name:y},this),cells:()=>[...f.map(({cell:N})=>N(v)),[d("span",{class:E===void 0?"leaf":"twisty",style:Y}),d("span",{title:y,class:n[x.name]?"":"muted"},n[x.name]||y),x.copies>1&&d("span","where",`\xD7${x.copies}`),F?this.#a(y,F,M.has(!1)):void 0,d("span",{class:"muted where",title:i[z]?.code},i[z]?.label)]]};u.push(G);let q=(E?D:[]).filter(N=>w(N,k+1)).length>0;return G.marked=h<0?v.isMatched&&!q:b===h,G.marked||q};for(let b of c.get(-1)??[])w(b,0);let g=[...f,{title:"layer",style:"code",meaning:"Each includes those beneath it. Its costliest line follows its name."}];this.#e.show(g,u,"No layer ran in this range."),$(this.#i,...T(s.summed)).hidden=s.rows.every(b=>b.copies<2),p&&this.#e.reveal(u.findIndex(b=>b.marked))}#o(t,e){this.#n.set(t,e),this.update({})}#r(t,e,s){for(;t>=0&&e[t].parent>=0;t=e[t].parent){let n=s[e[t].parent];this.#n.set(n,!0),e[t].isMember?this.#s.add(n):this.#s.delete(n)}}#a(t,e,s){if(!s)return d("span","muted where",`${e} layers`);let n=this.#s.has(t),i=n?"Sum these layers":"Show these layers one by one",o=()=>{this.#s.delete(t)||this.#s.add(t),this.#o(t,!0)},a=A(n?"fold":`show all ${e}`,i,o,"link where");return a.addEventListener("click",l=>l.stopPropagation()),a}#c(t,e){let{totals:s,profile:n}=this.#t,{measure:i,phases:o}=t,a=g=>i==="flops"?g.flops:g.device,l=g=>Number.isNaN(g)?"unknown":g>0&&it(g,"FLOP"),c=(g,b)=>{let k=g.isUnseen||g.rough>Qs*ct(g.device);return b>0&&(s.lacksKernels?"\u2265":k?"~":"")+O(b)},h={device:{title:"device",style:"number",meaning:"Time in kernels. One that fuses several layers is shared by an estimate (~).",cell:g=>c(g,ct(g.device))||g.isUnseen&&"unknown"},host:{title:"host",style:"number",meaning:"Time inside the JAX calls that the layer made",cell:({host:g})=>g>0&&O(g)},flops:{title:"FLOPs",style:"number work",meaning:"Of all calls",cell:g=>l(ct(g.flops))}},p=Object.fromEntries([...o,i].map((g,b)=>[g,n.data.tones[en[b]]])),f=g=>i==="host"?{host:g.host}:Object.fromEntries([...o,i].map((b,k)=>[b,a(g)[k]])),u=i==="flops"?g=>it(g,"FLOP"):O,w=[...o.keys()].filter(g=>a(e)[g]),m=[i==="host"&&ct(e.device)>0&&h.device,i==="device"&&sn(t)&&h.host,i!=="flops"&&t.flops?.some(Boolean)&&!s.isRange&&h.flops];return[{...h[i],style:`${h[i].style} strong`},{title:"",style:"share",cell:g=>lt(t,g)>0&&P(lt(t,g),lt(t,e))},{title:"",style:"bar optional",cell:g=>I(p,f(g),lt(t,e),u)},...(w.length>1?w:[]).map(g=>({title:o[g],style:`number ${o[g]} ${i==="flops"?"work":""}`,cell:b=>i==="flops"?l(b.flops[g]):c(b,b.device[g])})),...m.flatMap(g=>g?[{...g,style:`${g.style} optional`}]:[])]}};function ct(r){return r.reduce((t,e)=>t+e)}function lt({measure:r},t){return r==="host"?t.host:ct(t[r].map(e=>e||0))}function sn({pieces:r,rows:t}){let e=t.find(({name:s})=>!s)?.scopes[0];return r.host.some((s,n)=>s>0&&r.scope[n]!==e)}var We=`.loops .row > .share {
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
`;var on=.1,rn=20,an={time:"number strong",share:"share","a pass":"number optional"},Bt=class{#t;#e=new B("Loops","treegrid");#n=d("div","hint");#s=new Map;controls=[];element=d("div","loops",this.#e.element,this.#n);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#i(s.rows),o=t.pick&&t.origin!==this?n.find(({row:w})=>this.#r(w)):void 0;for(let w=o?.parent;w;w=w.parent)this.#s.set(w.key,!0);let a=[],l=n.filter(({parent:w})=>!w).reverse();for(let w;w=l.pop();)a.push(w),this.#o(w,n[0])&&l.push(...[...w.children].reverse());let c=Object.entries(s.meanings).map(([w,m])=>({title:w,meaning:m,style:an[w]??`number ${w}`})),h=c.findIndex(({title:w})=>w==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let p=a.map(w=>this.#a(w,this.#o(w,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],p,"There are no loops."),o&&this.#e.reveal(a.indexOf(o));let f=e.range?["Loops are summed over the whole profile, not the range."]:[],u=[...s.remarks,...f];$(this.#n,...u.map(w=>d("div","",...T(w))))}#i(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(i=>{let o=n[i.depth-1],a=[o?.key,s[i.place]?.label,e[i.detail]].join(),l=o?o.weight*i.share:1,c={row:i,key:a,weight:l,parent:o,children:[]};return o?.children.push(c),n[i.depth]=c})}#o(t,e){let{row:s,parent:n,weight:i,key:o}=t,a=(n?i:s.share)>on||t===e;return this.#s.get(o)??(s.what==="loop"&&a)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:i}=e.selection;return i!==void 0?t.kernel>0&&s[t.kernel]===i:t.what!=="op"&&e.isPicked(n[t.place])}#a({row:t,key:e,children:s},n,i){let o=this.#t,{strings:a,places:l,tones:c}=o.profile.data,h=l[t.place],p=s.length?n:void 0,f=t.what==="op"&&a[t.kernel]||void 0,u=()=>{let m=T(a[t.text]),g=t.tags.map(v=>d("span","tag",v)),b=h&&d("span","muted",`${h.label} `),k={loop:()=>[d("b","",...m," "),...g,b,h?.code],line:()=>h?[b,h.code]:[d("span","muted","no line")],op:()=>[...m," ",...g,d("span","muted",a[t.detail])],rest:()=>[d("span","muted",...m)]}[t.what](),x=`margin-left:${Math.min(t.depth,rn)*12}px`,y=[a[t.text],a[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,i),I(c,{device:Math.min(t.share,1)},1,v=>P(v,1)),...t.cells.slice(i),[d("span",{class:p===void 0?"leaf":"twisty",style:x}),d("span",{title:y},...k)]]},w=()=>{this.#s.set(e,!n),this.update({})};return{cells:u,style:`is-${t.what}`,depth:t.depth,open:p,toggle:p===void 0?void 0:w,marked:this.#r(t),choose:h||f?()=>o.toggle({place:h,name:f},this):void 0}}};var He="";var cn=4,hn="(outside your code)",dn=[{title:"work",style:"number strong",meaning:"Over the whole profile, with sleeps and I/O. It is not part of the wall time."},{title:"idle",style:"number",meaning:"Blocked on a queue, a lock or another thread. ~ is estimated."},{title:"",style:"bar"},{title:"total",style:"number optional",meaning:"With the work of all that the line called"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"thread and line",style:"code"}],Ft=class{#t;#e=new B("Threads","treegrid");#n=new Map;controls=[];element=this.#e.element;constructor(t){this.#t=t}update(t){let e=this.#t,{places:s,threads:n}=e.profile.data;if(!n)return;n.isPartial&&e.askForDetail();let i=n.waits.filter(({place:p})=>e.isPicked(s[p])),o=new Set(i.flatMap(({targets:p})=>p.map(({place:f})=>f))),a=({place:p})=>p>=0&&(o.has(p)||e.isPicked(s[p])),l=Math.max(...n.threads.map(({work:p,idle:f})=>p+f)),c=t.pick&&t.origin!==this,h=n.threads.flatMap((p,f)=>{c&&p.lines.some(a)&&this.#n.set(p.name,!0);let u=this.#n.get(p.name)??f<cn,w=u?p.lines:[];return[this.#s(p,u,l),...w.map(m=>({...this.#i(m,l),marked:a(m)}))]});h.push(...this.#o(n.waits)),this.#e.show(dn,h,"No other thread worked."),c&&this.#e.reveal(h.findIndex(({marked:p})=>p))}#s({name:t,work:e,idle:s,isEstimate:n,lines:i},o,a){let l=()=>{this.#n.set(t,!o),this.update({})},c={};for(let[p,f]of i.flatMap(u=>Object.entries(u.parts)))c[p]=(c[p]??0)+f;let h=i.reduce((p,f)=>p+f.calls,0);return{style:"file",depth:0,open:o,toggle:l,choose:l,cells:()=>[ht(e,n),ht(s,!0),this.#r(c,s,a),"",h>0&&S(h),[d("span","twisty"),d("b",{title:t},t)]]}}#i(t,e){let s=this.#t,{places:n,strings:i}=s.profile.data,[o,a]=[n[t.place],i[t.function]],l=Object.values(t.parts).reduce((c,h)=>c+h,0);return{depth:1,choose:o&&(()=>s.toggle({place:o},this)),cells:()=>[ht(l,t.isEstimate),ht(t.idle,!0),this.#r(t.parts,t.idle,e),d("span",t.total>1.01*l?"":"muted",ht(t.total,t.isEstimate)),t.calls>0&&S(t.calls),[d("span","leaf"),...le(o),a&&d("span","muted",`  ${a}`)]]}}#o(t){let e=this.#t,{places:s}=e.profile.data,n=(a,l,c,h)=>({depth:a,style:a?"":"file",marked:e.isPicked(h),choose:h&&(()=>e.toggle({place:h},this)),cells:()=>["",ht(l,!0),"","","",[d("span","leaf"),...c]]}),i=t.flatMap(({place:a,time:l,targets:c})=>[n(1,l,le(s[a]),s[a]),...c.map(h=>n(2,h.time,pn(h,s),s[h.place]))]),o=t.reduce((a,l)=>a+l.time,0);return i.length?[n(0,o,[d("b","","Waits of the profiled thread")]),...i]:[]}#r(t,e,s){let{tones:n}=this.#t.profile.data;return I({...n,idle:"var(--rule)"},{...t,idle:e},s)}};function pn({what:r,place:t},e){let s=e[t];return[d("span","muted",`  \u2514 ${r}${s?": ":""}`),...s?le(s):[]]}function le(r){return r?[d("span","muted",`${r.label} `),d("span",{title:r.code},r.code)]:[d("span","muted",hn)]}function ht(r,t){return r>0&&(t?"~":"")+O(r)}var Ue=[Fe,We,ze,Le,Be,He],Ge=[{name:"Loops",document:"loops",View:Bt},{name:"Layers",document:"layers",View:Ct},{name:"Buffers",document:"buffers",View:It},{name:"Compiles",document:"compiles",View:_t},{name:"Threads",document:"threads",View:Ft}];function Xe(r,t){return r.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:o,remarks:a})=>{let l=[...Object.entries(i),["line",""],["",""]],c=d("tr","",...l.map(([h,p])=>d("th",{title:p},h)));return d("section",{class:"panel","aria-label":e},d("div","",d("b","",`${e} `),d("span","muted",s)),n.length>0&&d("div","chart",...n.map(h=>fn(r,t,h))),o.length>0&&d("table","",c,...o.map(h=>un(r,h))),...a.map(h=>d("div","hint",...T(h))))})}function fn(r,t,{height:e,tone:s,label:n,start_ns:i,end_ns:o}){let a=()=>r.range?.[0]===i&&r.range[1]===o,l=`height:${100*e}%;background:${r.profile.data.tones[s]}`,c=d("span",{role:"img","aria-label":n,onclick:()=>r.selectRange(a()?void 0:[i,o]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},d("i",{style:l}));return r.listeners.add(()=>c.classList.toggle("marked",a())),c}function un(r,{numbers:t,text:e,place:s}){let n=s?.line?A(s.label,s.file,()=>r.toggle({place:s}),"link"):s&&d("span","link muted",s.label),i=d("tr",s?"":"muted",...t.map(o=>d("td","",o)),d("td","",...T(e)),d("td","",n),d("td","",d("code",{title:s?.code},s?.code)));return r.listeners.add(()=>i.classList.toggle("marked",r.isPicked(s??void 0))),i}var qe=42,mn=4,Ve="http://www.w3.org/2000/svg";function Je(r,t,{inputs:e,consumers:s},n){let i=d("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),o=a=>{let[l,c]=[e,s].map(({shown:p,count:f})=>{let u=f>a+1?p.slice(0,a):p,w=u.map(b=>gn(r,b,n)),m=`${S(f-u.length)} more`,g=()=>{o(1/0),t.focus({preventScroll:!0})};return u.length<p.length?w.push(A(m,"Show them",g,"node rest")):u.length<f&&w.push(d("span","node rest",m)),w}),h=qe*Math.max(l.length,c.length,1);$(i,d("div",{class:"side",role:"group","aria-label":"Inputs"},...l),Ye(l.length,h,!0),d("div","side",t),Ye(c.length,h,!1),d("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return o(mn),i}function gn({profile:r},{kernel:t,label:e,value:s},n){let[i]=r.kernels.parts(t),o=i===void 0?void 0:r.place(i),a=[s,o?.label].filter(Boolean).join(" \xB7 "),l=[d("span","",e),d("span","muted",a)];if(i===void 0)return d("span",{class:"node",title:e},...l);let c=[e,r.text("name",i),o?.code].filter(Boolean).join(`
`);return d("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function Ye(r,t,e){let s=Array.from({length:r},(o,a)=>{let l=t/2+(a-(r-1)/2)*qe,[c,h]=e?[l,t/2]:[t/2,l];return`M0 ${c}C14 ${c} 8 ${h} 22 ${h}h6m-4 -3l4 3l-4 3`}),n=document.createElementNS(Ve,"svg");return n.appendChild(document.createElementNS(Ve,"path")).setAttribute("d",s.join("")),n.setAttribute("height",`${t}`),n.ariaHidden="true",n}var ce=8,zt=class{element=d("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#n=d("pre",{tabindex:0});#s=d("details","",d("summary","","HLO"),this.#n);#i=[];constructor(t,e){this.#t=t,this.#e=e}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),i=[t,s,e.totals,e.selection.file,e.selection.line];if(i.every((m,g)=>m===this.#i[g]))return;if(this.#i=i,this.element.hidden=!n.length,!n.length)return void $(this.element);let o=this.element.matches(":focus-within"),[a,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(a),s.text("name",a)],p=[d("span","",c),d("span","muted",h)],f=d("span",{class:"node centre",tabindex:-1,title:c},...p),u=e.sum(n,!1).device;this.#n.textContent=l?.hlo??"",$(this.element,this.#r(n,l),this.#a(t,n),l&&Je(e,f,l,this.#e),l&&this.#l(t,l.ops,l.allOps,u),l?this.#s:d("div","nothing",...T(this.#o()))),o&&f.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps)&&e.askForDetail()}#o(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#r(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),i=["name","program","scope","phase"],o=n.text("count"),a=[n.device>0&&n.text("device"),o&&(o==="unknown"?"runs not counted":`${o} ${o==="1"?"run":"runs"}`),e&&e.flops>0&&`${it(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${L(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return d("div","heading",d("b","",s.label(t[0])),d("span","muted",l(i.map(c=>s.text(c,t[0])))),d("div","",l(a)))}#a(t,e){let{profile:s}=this.#t,n=[..._(e,a=>s.place(a))].map(([a,l])=>({place:a,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:a,share:l})=>a&&l>0).sort((a,l)=>l.share-a.share);if(n.length<2)return;let i=n.slice(0,ce).map(({place:a,share:l})=>d("span","",this.#c(t,a),`~${P(l,1)}`)),o=n.length>ce&&`and ${n.length-ce} more`;return d("div","sharers",d("span","muted","Shared by"),...i,o)}#c(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&A(e.label,e.code,()=>this.#e(t,e),s)}#l(t,e,s,n){let{tones:i}=this.#t.profile.data,o=(m,g)=>Number.isNaN(m)?"unknown":m?g(m):"",a=m=>P(m,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:m})=>o(m*n,g=>`~${O(g)}`)],n>0&&s>1&&["","optional","",m=>I(i,{device:m.share},1,a)],["FLOPs/run","figure","In one run",m=>o(m.flops,g=>it(g,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",m=>o(m.bytes,L)],[s>1?`${S(s)} ops`:"op","code","",({op:m,does:g})=>[m,g&&d("span","muted",`  ${g}`)]],["shape","code shape","",({shape:m})=>d("span",{title:m},m)],["line","code last","",({place:m})=>[this.#c(t,m),m?.code]]].filter(m=>m!==!1),p=h.map(([m,g,b])=>d("th",{class:g,title:b},m)),f=e.map(m=>d("tr","",...h.map(([,g,,b])=>d("td",g,...[b(m)].flat())))),u=s>e.length&&`These are the costliest of its ${S(s)} ops.`,w=d("table","",d("thead","",d("tr","",...p)),d("tbody","",...f));return d("div","",d("div",{class:"ops",tabindex:0},w),u&&d("div","hint",u))}};var he=6,dt=class{#t;#e;#n;#s;#i=-1;#o=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#n=new zt(t,(s,n)=>this.#p(s,n,this)),this.element=this.#n.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:i,matches:o}=s;if(t.pick||this.#r&&!o){let a=p=>i.name===void 0?!e&&s.isPicked(n.place(p)):o?.[p]&&n.text("name",p)===i.name,l=this.#l(n.sitesWhere(a)),c=([p])=>n.kernels.kernelOf(p)===this.#i,h=i.name!==void 0&&l.find(c)||l[0]||[];this.#d(h.find(p=>s.isPicked(n.place(p)))??h.at(0))}this.#r=!!o,this.#n.show(this.#i)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(a=>s.hasGraph(a)))return{mark:()=>d("span","leaf")};let n=this.#h(t),i=()=>{this.#d(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},o=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:i,mark:()=>d("span",{class:"twisty",title:o})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,i=this.#l(e),o=([u])=>n.kernels.kernelOf(u)===this.#i,a=(u,w)=>this.#o||i.length<=he+1||w<he||o(u),l=i.filter(a).map(u=>({style:`kernel-row ${o(u)?"shown":""}`,cells:()=>s(u,this.#c(u)),choose:()=>this.#p(n.kernels.kernelOf(u[0]),t,this.#e)})),c=i.filter((u,w)=>!a(u,w)),h=()=>{this.#o=!0,this.#e.update({})},p=d("span","link",Z(c.length,"smaller kernel")),f={style:"kernel-row",cells:()=>s(c.flat(),[p]),choose:h};return c.length?[...l,f]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#i!==this.#a){let n=({style:o},a)=>a<=s+he&&o?.includes("kernel-row"),i=!e[s-1]?.style?.includes("kernel-row");t.reveal(i?e.findLastIndex(n):s,!1)}this.#a=this.#i}#c(t){let{profile:e}=this.#t,[s]=t,i=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),o=e.text("phase",s),a=[e.text("name",s),e.text("scope",s)];return[e.label(s),o&&o!=="forward"&&d("span","tag",o),i&&d("span",{class:"tag",title:"Other lines have ops in it"},"shared"),d("span","muted",`  ${a.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(i=>s.hasGraph(i));return[..._(n,i=>s.kernelOf(i)).values()].map(i=>({sites:i,time:e.sum(i).device})).sort((i,o)=>o.time-i.time||s.rank(i.sites[0])-s.rank(o.sites[0])).map(({sites:i})=>i)}#h(t){return t?.file===this.#s?.file&&t?.line===this.#s?.line}#d(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#o&&=this.#h(s),this.#s=s,this.#i=t===void 0?-1:e.kernels.kernelOf(t)}#p(t,e,s){let{profile:n}=this.#t,i=n.kernels.parts(t),[o]=i,a=e??n.place(o),l=h=>n.place(h)?.file===a?.file&&n.place(h)?.line===a?.line,c=i.some(l)?n.text("name",o):void 0;this.#i=t,this.#t.pick({place:a,name:c},s),this.#e.update({pick:!0,origin:s})}};var wn=15,bn=.01,Kt=class{#t;#e=new B("Source");#n=K("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#s=!0;#i;controls=[this.#n.element];constructor(t){this.#t=t,this.#i=new dt(t,this),this.element=d("div","",this.#e.element,this.#i.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#i.follow(t);let n=this.#r(),i=n.flatMap(({lines:b})=>b),o=({own:b})=>Math.max(b.cost,s?b.device:0),a=i.filter(({total:b})=>!b.isEmpty);a.sort((b,k)=>o(k)-o(b));let l=a.length?o(a[0]):0,{select:c}=this.#n;this.#s&&i.length+n.length>wn&&(c.value="costly lines");let h=c.value==="lines by cost",p=s?[]:e.profile.data.findings.map(({places:b})=>b[0]),f=b=>c.value==="all lines"||Math.max(b.total.cost,o(b))>=bn*e.totals.time||b===a[0]&&o(b)>0||p.some(({file:k,line:x})=>k===b.file&&x===b.row.line)||this.#o(b),u=n.map(({file:b,lines:k})=>({file:b,lines:xn(k,f)})).filter(({lines:b})=>b.length),w=new Map,m=b=>{let k=this.#a(b,l,h);w.set(b,k);let x=s?[]:b.row.beneath.map(y=>$n(y,b));return[k,...this.#c(b,l),...x]},g=h?a.flatMap(m):u.flatMap(({file:b,lines:k})=>[vn(b),...k.flatMap((x,y)=>{let v=y>0&&x.row.line>k[y-1].row.line+1;return m(x).map((M,F)=>v&&!F?yn(M,"skips"):M)})]);if(this.#e.show(kn(s,h),g,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#s){let b=[...a,...i].find(x=>w.get(x)?.marked)??a[0],k=w.get(b);k&&(k.marked||!t.pick)&&this.#e.reveal(g.indexOf(k))}this.#i.reveal(this.#e,g),this.#s=!1}#o({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#r(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=_(i,c=>e.sites.place[c]),a=i.flatMap(c=>{let h=[...n[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(h)].map(p=>({place:p,site:c}))}),l=_(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(p=>{let[f,u]=p.place<0?[]:[o.get(p.place),l.get(p.place)],w=t.sum(u?.map(({site:m})=>m)??[]);return{file:c,row:p,sites:f??[],own:t.sum(f??[]),total:w}})}))}#a(t,e,s){let{file:n,row:i,own:o,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:p}=l.profile.data,f=h[i.place],u=c.isRange&&o.device>o.cost?{device:o.device}:o.parts,w=()=>i.tokens.map(([b,k])=>b?d("span",b,k):k),{mark:m,...g}=this.#i.opener({file:n,line:i.line},t.sites);return{...g,style:a.isEmpty?"idle":o.cost>=c.time/10?"hot":"",marked:this.#o(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=c.time/200&&P(o.cost,c.time),!o.isEmpty&&I(p,u,e),d("span",a.cost>1.01*o.cost?"":"muted",a.text("cost")),o.text("device"),o.text("calls"),s?f?.label:`${i.line||""}`,[m(),d("span",{title:f?.code},...w())]]}}#c({file:t,row:e,sites:s},n){let i=this.#t,{isRange:o,time:a}=i.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#i.rows({file:t,line:e.line},s,(c,h)=>{let p=i.sum(c),f=o?{device:p.device}:p.parts,u=p.cost>=a/200&&P(p.cost,a),w=I(i.profile.data.tones,f,n);return[p.text("cost"),u,w,"",p.text("device"),"","",[l,...h]]})}};function xn(r,t){let e=[],s=0;for(let n of r.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function kn(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function yn(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function vn(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[d("b","",r.slice(t)),d("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function $n({depth:r,name:t,where:e,total:s},n){let i=n.own.text("cost").startsWith("~")?"~":"",o=[`${"  ".repeat(r+2)}\u2514 ${t}`,d("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",i+O(s),"","","",o]}}var Ze=`:host {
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
`;var de=.1,Sn=["python","compile","dispatch","transfer"];function Qe({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}var jt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#n=!1;#s=!1;#i=!1;#o=!1;#r;constructor(t,e,s,n){let{amounts:i}=this.#r=e,o=0;for(let a of s){for(let p of Sn)this.parts[p]+=i[p][a];this.parts.host+=i.unsplit[a];let l=e.isRange&&!t.data.isForeign;this.parts[l?"wait":"device"]+=i.waited[a],t.sites.nested[a]?o+=i.host[a]:this.host+=i.host[a];let c=t.kind(a);this.device+=i.device[a],this.calls+=c==="op"?i.count[a]:0,this.count+=i.count[a],this.bytes+=i.bytes[a];let h=n?t.sites.shared[a]:0;this.#t+=i.inferred[a]+h*i.waited[a],this.#e+=i.rough[a]+h*i.device[a],this.#n||=i.unseen[a]>0,this.#s||=i.uncounted[a]>0,this.#i||=i.extrapolated[a]>0,this.#o||=c==="kernel"}this.host||=o,this.cost=Object.values(this.parts).reduce((a,l)=>a+l),this.#n||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#s)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],i=t==="count"||t==="bytes",o=i?this.#s:t==="device"&&this.#n;if(!n)return o?"unknown":"";let a={cost:e||this.#t>de*n,host:e,device:o||this.#e>de*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#i,bytes:this.#i}[t];return((t==="device"||i&&this.#o)&&s||i&&o?"\u2265":a?"~":"")+(t==="bytes"?L:i||t==="calls"?S:O)(n)}};function ts(r,{amounts:t,isRough:e},s,n){let[i,o,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let f of s){let u=n==="kernel"?t.runs[f]:t.host[f];a+=u,r.kind(f)===n&&(l+=t.events[f],c+=t.roughRuns[f],t.events[f]?r.sites.shortest[f]<0?i=o=NaN:(i=Math.min(i,r.sites.shortest[f]),o=Math.max(o,r.sites.longest[f])):h+=u)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let p=n==="kernel"?c>de*a:e;return[i,o]=[i+h/l,o+h/l],{min:i,mean:a/l,max:o,events:l,isEstimate:p}}var es={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},On={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},wt=class{#t;#e;#n;#s=()=>this.update({});#i=$t("Filter",this.#s);#o;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#n=new B(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),o=Object.keys(es[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#o=K("kind",e==="ops"?l:["kernel"],this.#s),this.#r=K("group by",o,this.#s),this.#a=e==="kernels"?new dt(t,this):void 0,this.element=d("div","",this.#n.element,this.#a?.element),this.controls=[this.#r.element,this.#i],e==="ops"&&i.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=es[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let i=this.#h(s,n),o=i.find(({heading:f,value:u})=>u&&f.title===this.#c.title),{value:a=()=>0,heading:l}=o??i[0],c=!o||this.#c.descending;n.sort((f,u)=>Ln(a(f),a(u),c));let h=i.map(({heading:f,value:u})=>{let{title:w}=f;return{...f,sort:u&&(()=>{let b=!f.style.includes("number");this.#c={title:w,descending:f===l?!c:!b},this.update({})}),sorted:f===l?c?"descending":"ascending":void 0}}),p=n.map(f=>({cells:()=>i.map(({cell:u})=>u(f)),marked:f.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#d(s,f),this)}));this.#n.show(h,p,this.#p()),t.pick&&t.origin!==this&&this.#n.reveal(p.findIndex(f=>f.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#o.select.value,o=[i,...i==="op"?["kernel"]:[]].map(m=>n.indexOf(m)),{listed:a,send:l,launcher:c,kind:h}=s.sites,p=m=>i==="op"&&l[m]?c[m]:m,f=s.sitesWhere(m=>a[p(m)]&&o.includes(h[p(m)])),u=this.#i.value.toLowerCase().split(/\s+/);return[..._(f,m=>t.map(g=>ss(s,g,p(m))).join()).values()].map(m=>({sites:m,sum:e.sum(m,t.includes("place")),each:ts(s,e.totals,m,i),texts:Pn(s,t,p(m[0]))})).filter(({sum:m})=>!m.isEmpty).filter(({texts:m})=>u.every(g=>m.join(" ").toLowerCase().includes(g)))}#h(t,e){let{profile:s,totals:n}=this.#t,i=this.#o.select.value,{isForeign:o}=s.data,a=o&&!n.isRange?Tn:{},l=!o&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",h=i==="op"?"calls":"count",p=e.reduce((g,{sum:b})=>Math.max(g,b[c]),0),f=(g,b="number")=>({heading:{title:g,style:b,meaning:An[g],...a[g]},value:({sum:k})=>k.text(g)==="unknown"?NaN:k[g],cell:({sum:k})=>k.text(g)}),u=g=>({heading:{title:g,style:"number optional",meaning:i==="kernel"?En:void 0},value:({each:b})=>b[g],cell:({each:b})=>b.events>0&&(b.isEstimate?"~":"")+O(b[g])}),w=i!=="kernel"&&!n.isRange;return[f(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:g})=>{let b=i==="kernel"?"device":l?i:"";return I(s.data.tones,b?{[b]:g[c]}:g.parts,p)}},c==="cost"&&f("host"),i==="op"&&f("device"),f(h,"number short"),w&&u("min"),u("mean"),w&&u("max"),e.some(({sum:g})=>g.bytes>0)&&i!=="op"&&f("bytes","number optional"),...t.map((g,b)=>{let k=b>0&&t.length>2&&e.every(({texts:x})=>!x[b]);return g==="name"&&t.length>2?Nn(s):!k&&Rn(g,b,t.length>2)})].filter(g=>g!==!1)}#d(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(f=>!s.sites.send[f]||f===e[0]),p=new Set(h.map(f=>ss(s,c,f)));return p.size===1?[...p][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=o[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:i[a]??(l?void 0:i[n("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#i.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},En="The length of one run on one device. ~ is estimated, as without the tracer's cost.",An={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},Tn={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function Rn(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:On[r]??r,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>d("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function Nn(r){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[r.label(t),r.text("name",t)],i=n!==s&&d("span","muted",`  ${n}`);return d("span",{title:i?e[0]:n},s||"(none)",i)}}}function ss(r,t,e){return t==="does"?r.kernels.does(e)||r.sites.name[e]:r.sites[t][e]}function Pn(r,t,e){return t.map(s=>{if(s==="does")return r.label(e);if(s==="name"&&t.length>2)return`${r.label(e)} ${r.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function Ln(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?In.compare(r,`${t}`):r-+t;return e?-s:s}var In=new Intl.Collator("en",{numeric:!0});var _n="no package",ns="all packages";function is(r){let{strings:t,trees:e}=r.original,i=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!i.length)return;let o=[_n,...i,...i.length>1?[ns]:[]],{select:a,element:l}=K("include",o,()=>{r.include(i.filter(c=>[c,ns].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function pe(r,t){if(!t.length)return r;let{sites:e,strings:s}=r,n=r.trees.unfolded,i=n.steps.library.map(u=>t.includes(s[u])?0:u),o={...n,steps:{...n.steps,library:i}},a=new Int32Array(n.parent.length);n.step.forEach((u,w)=>{let m=!i[u]&&n.steps.place[u]>=0;a[w]=m?n.steps.place[u]:a[n.parent[w]]??-1});let l=Int32Array.from(n.ofSite,(u,w)=>a[u]>=0?a[u]:e.place[w]),c=u=>r.kinds[e.kind[u]]==="kernel",h=u=>c(u)&&e.launcher[u]>=0?e.launcher[u]:u,p=new Set(e.kernel.filter((u,w)=>l[u]!==l[w])),f=n.steps.place.filter((u,w)=>i[w]!==n.steps.library[w]);return{...r,sites:{...e,place:l,kernelPlace:l.map((u,w)=>l[e.kernel[w]]),callPlace:l.map((u,w)=>l[h(w)]),shared:Float64Array.from(e.shared,(u,w)=>p.has(e.kernel[w])?1:u)},trees:{folded:Cn(o),unfolded:o},source:Bn(r,new Set(f))}}function Cn(r){let{name:t,library:e,place:s}=r.steps,n=_([...t.keys()],a=>`${e[a]} ${t[a]}`),i=new Int32Array(r.parent.length),o=new Int32Array(r.parent.length);return r.step.forEach((a,l)=>{let c=r.step[r.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];i[l]=o[r.parent[l]]??-1,o[l]=h||e[a]&&e[c]?i[l]:l}),{...r,parent:i,step:r.step.map(a=>e[a]&&n.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(r.ofSite,a=>o[a]??-1),steps:{...r.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function Bn({source:r,places:t},e){let s=_([...e],a=>t[a].file),n=r.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),i=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},o=[...s].map(([a,l])=>({file:a,rows:l.map(i).sort((c,h)=>c.line-h.line)}));return[...n,...o]}var Fn=12,zn=80;function os(r,t,e){let s=Object.keys(t),n=d("span","controls"),i=d("div",{role:"tabpanel"}),o=d("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),a=s[0],l={},c=x=>{o.hidden=!r.range;try{t[a].update(x)}catch(y){console.error(y),$(i,d("div",{class:"nothing",role:"alert"},`This view failed: ${y}`))}},h=x=>{a=x,f.forEach((y,v)=>{y.ariaSelected=`${s[v]===x}`,y.tabIndex=s[v]===x?0:-1}),$(n,...t[x].controls),$(i,t[x].element),c({pick:r.matches!==void 0})},p=x=>{let y={ArrowLeft:-1,ArrowRight:1}[x.key];if(!y)return;C(x);let v=(s.indexOf(a)+y+s.length)%s.length;h(s[v]),f[v].focus()},f=s.map(x=>d("button",{type:"button",role:"tab",onclick:()=>h(x),onkeydown:p},x)),[u,w]=[0,0],m=()=>{let x=performance.now();c(l),[l,w]=[{},performance.now()-x]},g=Mt(m);r.listeners.add(({data:x,range:y,pick:v,origin:M})=>{v&&(l={...l,pick:v,origin:M}),y&&w>Fn?(clearTimeout(u),u=setTimeout(m,zn)):(x||y||v)&&g()}),h(a);let b=d("span",{role:"tablist"},...f),k=d("div","toolbar",b,e,n,is(r));return{element:d("section","views",k,i,o),refresh:()=>c({})}}var fe=5,Kn={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function Dt(r,t){let{profile:e}=r,{site:s,value:n,merged:i,count:o}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.label(s[t]);return i[t]?`${S(o[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function Wt(r,t){let{profile:e}=r,{site:s,start:n,length:i,value:o,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${O(i[t])} from ${J(n[t],i[t]/100)}`;if(a[t])return jn(r,t,h);let[p,f]=[s[t],e.role(t)];if(p<0)return[d("b","",Dt(r,t)),h,Kn[f]];let[u,w,m]=[e.text("name",p),e.place(p),e.kind(p)],g={wait:"waiting in",running:"unfinished work of"}[f]??m,b=["scope","phase",m==="kernel"?"result":"shape"],k=f==="event"&&m==="op"?r.launchedBy(t).length:0,x=u!==e.label(p)&&d("span","muted",` ${u}`),y=n[t]-n[l[t]];return[d("span","",`${g} `,d("b","",e.label(p)),x),h+(o[t]>=0?` \xB7 ${L(o[t])}`:""),w&&d("code","",`${w.label} ${w.code}`),b.map(v=>e.text(v,p)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${Z(k,"kernel")}`,m==="kernel"&&`launched by ${e.text("op",p)}${y>0?`, ${O(y)} earlier`:""}`]}function jn(r,t,e){let{count:s,length:n,shared:i}=r.profile.bars,[o,a]=r.block(t),l=Array.from({length:a-o},(h,p)=>o+p),c=l.reduce((h,p)=>h+s[p],0);return[d("b","",`${Z(c,"event")}, merged`),e,...l.slice(0,fe).map(h=>`${Dt(r,h)}: ${O(n[h]-i[h])}`),l.length>fe&&`and ${l.length-fe} more`]}function R(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}function Q(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function Ht(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(Q(r,e),e),n=new AbortController,i={signal:n.signal},o=!1,a=l=>{o||=Math.hypot(l.x-e.x,l.y-e.y)>3,o&&s.move(Q(r,l),l)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,i),r.addEventListener("pointerup",l=>o||s.click?.(l),i),r.addEventListener("lostpointercapture",()=>n.abort(),i)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Dn=4;function rs({timeline:{hosts:r}}){return new Set(r.length<=Dn?r.keys():[])}function as({kind:r,track:t}){return r==="events"&&t===0}function ls(r,t,e,s){let n={type:"button",class:"name host fold",style:`height:${r.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return d("button",n,t.name)}function cs(r,{top:t,height:e},s){r.tint(.07,[0,t,r.width,e]),r.write(s.detail,4,t+e/2+1,r.width-8,void 0,.65)}var U=18,tt=16,hs=30,Ut=2,ue=[0,.16,-.12],bt=class{lanes=[];rows=[];allRows=[];height=U;litBefore;litEvents=0;constructor(t,e=rs(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(o=>ue.map(a=>gt(o).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(i,([o,a,l])=>o|a<<8|l<<16),this.inks=i.map(Rt),this.shadeOfSite=Uint8Array.from(t.sites.name,(o,a)=>["op","kernel","span"].includes(t.kind(a))?o%ue.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let o=0;o<s.start.length;o++){let a=s.length[o]-(s.merged[o]?s.shared[o]:0);this.busyBefore[o+1]=this.busyBefore[o]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*ue.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let a=e[o]<0?0:t[e[o]];i[o+1]=i[o]+a,a&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,a=R(i,s,t,e),l=a<e?Math.max(o.start[a]-s,0):1/0,c=a>t?s-i[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[R(e,e[t]-.5,n,i),R(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],a=(c,h,p)=>s*(n[c]-h||c-p),l=-1;for(let c=0;c<n.length;c++)o[c+1]===o[c]||i[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:o,to:a}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=o;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],U];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*Ut+(s?0:tt);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*Ut,band:e},this.lanes.push(n));let i=s&&!as(e),o={...t,top:n.top+(i?Ut:n.height-Ut)};this.allRows.push(o),!i&&(this.rows.push(o),n.height+=tt,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:hs,counter:t}),this.height+=hs}};var ds=56<<24|9474192,ps=.4;function fs(r,{from:t,to:e},s,n,i,o){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=r,{start:p,length:f,merged:u}=a.bars,w=R(p,n+i*s.length,t,e),m=R(a.ends,n-.5,t,e);for(;m<w;){let g=(p[m]-n)/i,b=f[m]>=i,k=Math.max(b?Math.round(g):Math.floor(g),0),x=m+1;if(b)u[m]&&(x=R(p,p[m],x,w));else for(x=R(p,n+(k+1)*i,x,w);f[x-1]>=i;)x--;let y=l[x]-l[m],v=!c||c[x]>c[m],M=m;c&&v?M=R(c,c[m],m,x+1)-1:b||(M=R(l,l[m]+y/2,m+1,x)-1);let F=c?1:Math.min(y/(b?f[m]:i),1),et=Math.round(255*(ps+(1-ps)*F)),D=v?et<<24|h[r.colour(M)]:ds,W=k+1;if(b){let j=Math.round(g+f[m]/i);if(W=Math.min(j-k>3?j-1:j,s.length),s.fill(D,k,Math.max(W,0)),u[m])for(let st=k+3;st<W;st+=4)s[st]=0}else(D!==ds||!s[k])&&(s[k]=D);(b||x===m+1)&&o?.(M,k,W,v),m=x}}var me="#2f80ed",pt=class{element=d("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#n=d("canvas");#s=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#s.size>5e3&&this.#s.clear();let e=this.#s.get(t)??this.pen.measureText(t).width;return this.#s.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,a)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[a]),this.width)]).filter(([o,a])=>a>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,a]of i)n.rect(o,e,a-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#n];if(!e.length)return n;let a=new ImageData(i,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/i],h=this.#e/i,p=Math.round(this.#t/h)*h;return e.forEach((f,u)=>{let w=l.subarray(u*i,(u+1)*i);fs(t,f,w,p,h,(m,g,b,k)=>{n.push({bar:m,left:g*c,right:b*c,isLit:k,row:u})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:f},u)=>{this.pen.drawImage(o,0,u,i,1,0,f,this.width,s)}),n}};var Gt=tt-1,Wn=90,Hn=300;function us(r,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:a,height:l}=r,c=(f,u)=>f+u>s+U&&f<s+l,h=Un(r,e);o.save(),o.beginPath(),o.rect(0,U,a,l),o.clip(),o.translate(0,-s);for(let f of t.lanes.filter(({top:u,height:w})=>c(u,w)))r.tint(.12,[0,f.top,a,1]),f.counter&&Vn(r,e,f,f.counter,t.profile.data.tones),f.band?.kind==="kernels"&&Gn(r,t.profile.unknown(f.band),f),f.heads!==void 0&&t.open.has(f.heads)&&cs(r,f,t.profile.data.timeline.hosts[f.heads]);let p=t.rows.filter(({top:f})=>c(f,tt));for(let{bar:f,left:u,right:w,isLit:m,row:g}of r.bars(t,p,Gt)){let{top:b,band:k}=p[g],{length:x,merged:y}=t.profile.bars;if(k.kind==="spans"&&!x[f])Xn(r,u,b);else if(w-u>24){let v=m&&!y[f]?t.inks[t.colour(f)]:void 0,M=b+Gt/2+.5;r.write(Dt(t,f),u+3,M,w-u-6,v,m?1:.5)}}return i&&Yn(r,t,i),o.restore(),n&&we(r,n,!0),h}function Un(r,t){let e=Math.max(t.span*Wn/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let a=Math.round(r.x(o)),l=(i?"+":"")+J(o-i,n,t.end-i);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(l)<r.width&&r.write(l,a+4,U/2,r.width,void 0,.65)}return i}function Gn(r,t,{top:e,height:s}){for(let[n,i]of r.hatch(t,e+1,s-1)){let o=i-n>220?"unknown: kernels not traced":"unknown",a=r.measure(o);if(a+12>i-n)continue;let l=(n+i-a)/2;r.pen.clearRect(l-3,e+s/2-6,a+6,13),r.write(o,l,e+s/2+1,a,void 0,.6)}}function Xn({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var ge=new WeakMap;function Xt(r){let[t,e]=ge.get(r)??[r.isBytes?0:1/0,-1/0];if(!ge.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);ge.set(r,[t,e])}return[t,e]}function Vn({pen:r,width:t},e,{top:s,height:n},i,o){let[a,l]=Xt(i),{time:c,value:h}=i,p=m=>s+4+(n-8)*(l>a?(l-m)/(l-a):.5),[f,u]=[new Path2D,new Path2D],w=R(c,e.start);for(let m=0;m<t;m++){let g=w?h[w-1]:NaN,b=g;for(let y=e.timeAt((m+1)/t);c[w]<=y;w++){let v=h[w];(v<g||Number.isNaN(g))&&(g=v),(v>b||Number.isNaN(b))&&(b=v)}if(Number.isNaN(g))continue;let[k,x]=[b,g].map(y=>p(Math.min(Math.max(y,a),l)));f.rect(m,k-.75,1,x-k+1.5),u.rect(m,x,1,s+n-x)}r.fillStyle=o.transfer,r.fill(f),r.globalAlpha=.15,r.fill(u),r.globalAlpha=1}function Yn(r,t,{bar:e,call:s,kernels:n}){let{pen:i}=r,{bars:o,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let p=r.x(o.start[h]);return{left:p,width:Math.max(r.x(a[h])-p,1),top:t.rowOf(h).top}};i.strokeStyle=i.fillStyle=r.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,Hn)])){let{left:p,width:f,top:u}=l(h);i.lineWidth=h===e?2:.6,i.strokeRect(p,u,f,Gt)}let c=new Map;for(let h of n){let{band:p}=t.rowOf(h),f=c.get(p);(f===void 0||o.start[h]<o.start[f])&&c.set(p,h)}i.lineWidth=1.25;for(let h of c.values()){let[p,f]=[l(s),l(h)],[u,w]=[p.left+Math.min(p.width/2,4),p.top+Gt],[m,g]=[f.left+Math.min(f.width/2,4),f.top-5];i.beginPath(),i.moveTo(u,w),i.bezierCurveTo(u,(w+g)/2+6,m,(w+g)/2-6,m,g),i.stroke(),i.fill(new Path2D(`M${m-3.5} ${g-1}h7l-3.5 7z`))}}function we(r,[t,e],s){let{width:n,height:i}=r,[o,a]=[r.x(t),r.x(e)];r.tint(.13,[o,0,a-o,i],me);for(let f of[o,a-1])r.tint(1,[Math.round(f),0,1,i],me);if(!s||a<0||o>n)return;let l=O(e-t),c=r.measure(l)+10,h=(Math.max(o,0)+Math.min(a,n))/2,p=Math.min(Math.max(h-c/2,0),n-c);r.tint(1,[p,1,c,U-3],"#1967d2"),r.write(l,p+5,U/2,c,"#fff")}var xt=5,ms=4,Vt=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new pt(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#n(Q(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),Ht(s,n=>{let{start:i,end:o,limit:a,span:l}=t,c=this.#n(n),h={start:o,end:i}[c]??n*a;return{move(p){let[f,u]=[Math.min(Math.max(p,0),1)*a,(p-n)*a];c==="inside"?t.show(i+u,o+u):t.show(Math.min(h,f),Math.max(h,f))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,a=(o-4)/2,l=t.allRows.filter(({band:f})=>f.host<=0),c=[..._(l,({band:f})=>f).values()].flatMap(f=>f.slice(0,ms)).filter(({band:f})=>f.kind==="kernels"||f.kind==="events"&&!f.track).slice(0,4*ms).map(f=>({...f,top:f.band.kind==="kernels"?2+a:2}));if(c.some(({band:f})=>f.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&we(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),i-3),p=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,o],"#000"),s.tint(.65,[p,0,i-p,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,p-h,o-1.5)}#n(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||o<a-xt||o>l+xt?"outside":l-a<3*xt?"inside":o<a+xt?"start":o>l-xt?"end":"inside"}};var gs=60,qn=16,be={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function ws(r,t,e,s){let n;t.addEventListener("pointermove",c=>n=Q(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let h=c.deltaMode?qn:1,[p,f]=[c.deltaX*h,c.deltaY*h],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(p)>Math.abs(f))){if(e.isWhole)return;e.pan((p||f)/t.clientWidth)}else if(u||r.matches(":focus")&&!(e.isWhole&&f>0)){let w=u&&Math.abs(f)<40?f/100:f/300;e.zoom(Math.exp(Math.min(Math.max(w,-1),1)),Q(t,c))}else return;C(c)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,p]of o)c<=p||(be[h](e,Math.min(c-p,100),n??s()),o.set(h,c));a=o.size>0,a&&requestAnimationFrame(l)};r.addEventListener("keydown",c=>{if(H(c))return o.clear();c.code in be&&(C(c),!o.has(c.code)&&(o.set(c.code,performance.now()+gs),be[c.code](e,gs,n??s()),a||l()))}),r.addEventListener("keyup",c=>o.delete(c.code)),r.addEventListener("blur",()=>o.clear())}var Yt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var Jn=3,qt=class{focus;onFocus=()=>{};redraw=Mt(()=>this.#h());#t;#e;#n;#s;#i=d("div","corner");#o=d("div","names");#r=d("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new bt(t.profile),this.view=new Yt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#n=new pt(e),this.#s=new Vt(this.view,e);let n=this.#n.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=d("div",{class:"frame",...i},this.#s.element,this.#r),$(this.#r,this.#o,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),ws(this.element,n,this.view,()=>this.#a()),Ht(n,(o,a)=>this.#p(o,a)),n.className="lanes",n.addEventListener("pointermove",o=>this.#f(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new bt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:i}=this.scene.rowOf(t),o=i+tt-n;this.#r.scrollTop=Math.min(Math.max(s,o),i-U),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,a)=>[Math.min(o[0],a[0]),Math.max(o[1],a[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let o=this.scene.open.has(n);return ls(s,t[n],o,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[n],!o),this.#o.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:Zn(s)};return d("div",i,s.name)});$(this.#o,this.#i,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#n,this,this.#t],{clientHeight:o,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let l=us(t,s,e,{scroll:a,range:i,focus:n});this.#i.textContent=l?J(l,e.span*10):"",this.#s.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#n,o=t.clientY-n.getBoundingClientRect().top,a=o<U?-1:o+this.#r.scrollTop,l=e.timeAt(Q(n,t)),c=Jn*e.span/i,h=s.rows.find(({top:p})=>a>=p&&a<p+tt);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:f})=>a>=p&&a<p+f),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:a,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let f=a<0?i:s.range?.[1-a]??i;return{move:u=>{let w=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(f,w),Math.max(f,w)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:p}]=[n,this.#r];return{move:(f,{clientY:u})=>{n.show(c+(t-f)*h,c+(1+t-f)*h),this.#r.scrollTop=p+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#d(t),a=s||t.shiftKey,l=o>=0?"pointer":this.view.isWhole?"":"grab";this.#n.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),h=c&&c.start[R(c.end,e)]<=e,p=i?.counter?R(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...Wt(this.scene,o));else if(i?.counter&&p>=0){let{name:f,value:u,time:w,isBytes:m}=i.counter,g=`since ${J(w[p],this.view.span/1e3)}`;this.#e.show(t,d("b","",`${f} = ${(m?L:se)(u[p])}`),g)}else i?.band?.kind==="kernels"&&h?this.#e.show(t,d("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function Zn({name:r,band:t,counter:e}){return e?.isBytes?`${r}: live arrays, up to ${L(Xt(e)[1])}`:e?`${r}: a counter, from ${Xt(e).map(se).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var Qn=.004,ti=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],ei={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},si={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Jt=class{#t;#e;#n=$t("Search events",()=>this.#o());#s=d("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new qt(t,e,s),{view:o}=i,a=ti.map(([m,g])=>d("span","",d("kbd","",m),` ${g}`)),l=t.profile.data.isForeign?si:ei,c=Object.entries(l).map(([m,g])=>d("span","",ot(t.profile.data.tones[m]),g)),h=d("div",{class:"help",hidden:!0},d("div","legend",...a),d("div","legend",...c)),p=A("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),f=d("span","controls",this.#n,A("\u2212","Zoom out (S)",()=>o.zoom(2)),A("+","Zoom in (W)",()=>o.zoom(.5)),A("all","Show everything (0)",()=>o.show(0,o.limit)),A("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),u=m=>{p.ariaExpanded=`${m}`,i.element.hidden=f.hidden=this.#s.hidden=!m,h.hidden=!0};u(!0);let w=d("div","toolbar",p,n,this.#s,f);this.element=d("section","timeline",w,h,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",m=>this.#l(m)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#n.addEventListener("keydown",m=>this.#c(m)),t.listeners.add(m=>this.#i(m)),this.#a()}#i({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#n.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:a,view:l}=i,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...i.times(h))}i.redraw()}#o(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#n.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let l=[...[t.kind(o),t.text("name",o),t.text("scope",o)],t.label(o)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(o,a)=>n(a));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=Wt(t,e.bar);$(this.#s,n," \xB7 ",i)}else if(t.litBefore){let n=this.#n.value&&t.litEvents?" \xB7 Enter goes to the next":"";$(this.#s,`${Z(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";$(this.#s,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")C(t),this.#n.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!H(t)){C(t);let o=t.shiftKey?-1:1,a=i?e.times(i.bar)[0]:o>0?n.start:n.end,l=s.nextLit(a,i?.bar??-1,o),c=l<0?s.nextLit(-o*(1/0),-1,o):l;if(c<0||!s.litBefore)return;let[h,p]=e.times(c),f=p-h;f&&f<Qn*n.span&&n.frame(h-8*f,p+8*f),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#n.focus()};t.key==="Escape"?(i?C(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!H(t)&&(C(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,a=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(o)if(t){let[{from:c,to:h},[p,f]]=[n.rowOf(o.bar),n.block(o.bar)],u=t>0?f:p-1;l=u>=c&&u<h?n.block(u)[0]:-1}else{let c=a[a.indexOf(n.rowOf(o.bar))+e];l=c?n.nearest(c,s.times(o.bar)[0],1/0):-1}else{let c=a.find(({band:h})=>h.kind==="events")??a[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var ft=14,Zt=class{element=d("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=$(this.element,...s.map(f=>f&&d("div","",f)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,a]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,h=o+ft+l<i.width?o+ft:o-ft-l,p=a+ft+c<i.height?a+ft:a-ft-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var xe=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],bs={report:xe,page:xe,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function ke(r,t,e){let s=d("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>ni(u,t)});r.attachShadow({mode:"open"}).append(d("style","",Ze,...Ue),s);let[n,i]=[new Tt(s),new Zt],{data:o}=t.profile,a=bs[e]===xe,l=t.profile.ends.length>0||o.timeline.counters.length>0,c=bs[e].filter(u=>a?u==="Devices"?o.deviceTables.length>0:o.isForeign&&u==="Source"?o.source.length>0:o.isForeign&&u==="Kernels"?o.hasKernels:u==="Timeline"?l:o.source.length>0||l:!0),h=new Et(t,e==="counts"),p={Source:()=>new Kt(t),Branches:()=>new St(t,h),Flame:()=>new Pt(t,h,i),Ops:()=>new wt(t,"ops"),Kernels:()=>new wt(t,"kernels"),Devices:()=>new At(t)},f=c.filter(u=>u in p).map(u=>[u,p[u]()]);for(let{name:u,document:w,View:m}of a?Ge:[])o[w]&&f.push([u,new m(t,i)]);if(a&&s.append(Re(o),Pe(t),Ne(o)),a&&s.append(...Xe(t,i)),c.includes("Timeline")){let u=f.length?void 0:ne(t);s.append(new Jt(t,n,i,u).element)}if(f.length){let{element:u,refresh:w}=os(t,Object.fromEntries(f),ne(t));h.onChange=w,s.append(u)}a&&s.append(Oe(t)),s.append(Ae(t,a),i.element)}function ni(r,t){let e=r.key===" "||r.key==="Enter",s=!(r.shiftKey||r.ctrlKey||r.metaKey||r.altKey);r.key==="Escape"&&Object.keys(t.selection).length?(C(r),t.select({})):e&&s&&r.stopPropagation()}var ye=.01,ii=2e4,oi=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],ri=["host","python","compile","dispatch","transfer"],ai=["device","rough","runs","roughRuns"],xs=new WeakMap;function ks(r,t,e){let{sites:s,data:n}=r,{amounts:i,doubtful:o}=ys(r,t,e),{count:a}=i;li(r,i);for(let h of[i.device,i.rough]){let p=h.slice();h.forEach((f,u)=>h[u]=p[s.kernel[u]]*s.part[u])}let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>di(h,t,e)>ye*(e-t));for(let h=0;h<r.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,n.isForeign&&(i.waited[h]+=i.device[h]);let p=r.kind(h)==="op"&&a[h]>0;i.unseen[h]=+(p&&(l||s.unseen[h]>0))}let c=o>ye*(e-t);return{amounts:i,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function ys(r,t,e){let{bars:s,ends:n,data:i}=r,o=oi.map(v=>[v,new Float64Array(r.siteCount)]),a=Object.fromEntries(o),{python:l,compile:c,dispatch:h,transfer:p,waited:f,host:u,device:w,count:m}=a,g={python:l,compile:c,dispatch:h,transfer:p,sync:p,wait:f},b=Object.keys(i.tones).map(v=>g[v]),[k,x]=["event","wait"].map(v=>i.roles.indexOf(v)),y=0;for(let[v,M]of r.rows.entries()){let{band:F,depth:et,from:D,to:W}=M;if(F.kind==="steps"||F.kind==="running")continue;let j=i.timeline.hosts[F.host]?.weight??1,st=R(s.start,e-.5,D,W);for(let E=R(n,t-.5,D,W);E<st;E++){let[z,Y]=[s.site[E],s.length[E]],[G,q]=[Math.max(s.start[E],t),Math.min(n[E],e)];if(z<0||Y&&G===q)continue;let N=Y?(q-G)/Y:1,X=Y-s.shared[E],ve=r.kind(z),Ms=s.role[E]===k;if(ve==="kernel"){let vt=(X-s.overlap[E])*N,ut=N<1?hi(r,M,E,G,q):vt;w[z]+=(ut??vt)*j,ut===void 0&&(a.rough[z]+=vt*j);let nt=(s.merged[E]?X:Y)*N*j;a.runs[z]+=nt,s.merged[E]&&(a.roughRuns[z]+=nt)}else{let ut=N<1&&X>0&&X<Y?ci(r,v,E,G,q):X*N,nt=(ut??X*N)*j;ut===void 0&&(y+=Math.min(X,s.shared[E],q-G,Y-(q-G))),s.role[E]===x&&!et&&["op","transfer"].includes(ve)||(u[z]+=nt);let $e=b[s.tone[E]];!i.isForeign&&$e&&F.track===0&&($e[z]+=nt),i.isForeign&&F.kind!=="spans"&&((F.kind==="kernels"?f:a.unsplit)[z]+=nt)}Ms&&(m[z]+=(s.merged[E]?s.count[E]*N:1)*j,a.events[z]+=s.count[E]*N*j,a.bytes[z]+=Math.max(s.value[E],0)*(s.merged[E]?N:1)*j)}}return{amounts:a,doubtful:y}}function li(r,t){let{sites:e,siteCount:s,data:n}=r,i=xs.get(r)??ys(r,-1,n.timeline.end+1).amounts;xs.set(r,i);let o=new Float64Array(s);e.device.forEach((a,l)=>o[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(i.host[a]>e.host[a])for(let c of ri)t[c][a]*=e.host[a]/i.host[a];if(!(i.device[a]>o[a]))continue;let l=o[a]/i.device[a];for(let c of ai)t[c][a]*=l;l<1-ye&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function ci({bars:r,ends:t,rows:e},s,n,i,o){let a=e.at(s+1);if(r.merged[n]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=o-i,c=R(r.start,o-.5,a.from,a.to);for(let h=R(t,i,a.from,a.to);h<c;h++){if(r.merged[h])return;r.start[h]<r.start[n]||(l-=Math.min(t[h],o)-Math.max(r.start[h],i))}return l}function hi(r,t,e,s,n){let{bars:i,ends:o,sites:a,data:l}=r,c=Object.keys(l.tones).indexOf("collective"),h=g=>a.holds[i.site[g]]?2:+(i.tone[g]===c),p=[];if(t.band.process<0)return 0;for(let{band:g,from:b,to:k}of r.rows){if(g.process!==t.band.process)continue;let x=R(i.start,n-.5,b,k);for(let y=R(o,s,b,k);y<x;y++)if(r.kind(i.site[y])==="kernel"){if(i.merged[y]||p.length>2*ii)return;p.push([Math.max(i.start[y],s),h(y),1]),p.push([Math.min(o[y],n),h(y),-1])}}let[f,u]=[h(e),[0,0,0]],[w,m]=[0,s];for(let[g,b,k]of p.sort((x,y)=>x[0]-y[0]))u.findIndex(x=>x>0)===f&&(w+=(g-m)/u[f]),u[b]+=k,m=g;return w}function di(r,t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}async function kt(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,a)=>a?.$?a.$==="float"?pi(i,a):fi(i,a):a)}function vs(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function pi(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=r[t+n*e+i];return new Float64Array(s.buffer)}function fi(r,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(i);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let p=0;p<s;p++)a[p]+=r[h+p]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let h=r[e+l]&1&&n;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var yt=class{selection={};detail="";listeners=new Set;#t;#e;#n=[];constructor(t,e){this.original=t,this.profile=new rt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?ks(e,...t):Qe(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(a=>this.isPicked(a)),i=new Uint8Array(s.parent.length);s.parent.forEach((a,l)=>{i[l]=+(n[s.steps.place[s.step[l]]]||i[a]>0)});let o=Ke(t.data,e.name);this.#e=Uint8Array.from(s.ofSite,(a,l)=>{let h=[void 0,t.text("name",l),t.text("op",l)].includes(e.name)||o.has(l);return+((!this.hasLine||i[a]>0)&&h)})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0){return new jt(this.profile,this.totals,t,e)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#s({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#n=t,this.profile=new rt(pe(this.original,t)),this.#s({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#s({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#s({});try{this.original=await kt(await this.kernel.fetchAll()),this.profile=new rt(pe(this.original,this.#n)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#s({data:this.detail==="done"})}}#s(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function ui(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||mi(s)}async function mi(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,i=d("div");try{let o=new mt(()=>globalThis.nbprofLinks?.get(n)),a=new yt(await kt(vs(e.textContent??"")),o);r.append(i),ke(i,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])r.addEventListener(l,()=>a.linkChanged())}catch(o){i.remove(),r.append($s(o))}}var gi={async render({model:r,el:t}){let e=t.appendChild(d("div"));t.classList.add("nbprof-widget");try{let s=new mt(()=>r),n=new yt(await kt(te(r.get("_data"))),s),i=()=>n.select(r.get("selection"),s);return ke(e,n,r.get("_shows")),i(),r.on("change:selection",i),()=>r.off("change:selection",i)}catch(s){e.replaceWith($s(s))}}};function $s(r){return console.error(r),d("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return Rs(wi);})();
