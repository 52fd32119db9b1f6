"use strict";var nbprof=(()=>{var Pt=Object.defineProperty;var $e=Object.getOwnPropertyDescriptor;var Se=Object.getOwnPropertyNames;var Ee=Object.prototype.hasOwnProperty;var Oe=(r,t)=>{for(var e in t)Pt(r,e,{get:t[e],enumerable:!0})},Te=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of Se(t))!Ee.call(r,n)&&n!==e&&Pt(r,n,{get:()=>t[n],enumerable:!(s=$e(t,n))||s.enumerable});return r};var Ae=r=>Te(Pt({},"__esModule",{value:!0}),r);var Es={};Oe(Es,{start:()=>Ms,widget:()=>Ss});function f(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return $(s,...e)}function $(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function L(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return f("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function I(r,t,e){let s=f("select",{"aria-label":r,onchange:e,onkeydown:qt});return $(s,...t.map(n=>f("option",{},n))),{select:s,element:f("label","",r,s)}}function dt(r,t){return f("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t,onkeydown:qt})}function qt(r){let t=r.key.length===1&&"acvxyz".includes(r.key.toLowerCase());r.key==="Escape"||r.key==="Enter"&&r.shiftKey||(t||!(r.ctrlKey||r.metaKey))&&r.stopPropagation()}function T(r){r.preventDefault(),r.stopPropagation()}function W(r){return r.ctrlKey||r.metaKey||r.altKey}function P(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?f("code","",t):t)}function pt(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var tt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:a},[c]=[])=>{o===e&&(t.off("msg:custom",i),c?s(Ct(c)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function Ct(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var C=20,_t=40,_=class{#t=[];#e=[];#s=f("div",{class:"row head",role:"row"});#n=f("div",{class:"body",role:"rowgroup"});#i="";#o=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#p(o)};this.element=f("div",i,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#i]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(i=>i.matches(":focus-within"));$(this.#s,...t.map(Re)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let i=t*C;if(!(t<0||n<=0)&&(i<s.scrollTop||i+C>s.scrollTop+n)){let o=i<s.scrollTop?i:i+C-n;s.scrollTop=e?i-C*Math.floor(n/C/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/C,this.#e.length);return Math.max(Math.floor(t/_t)-1,0)*_t}#l(){let t=this.#r=this.#c(),e=t+3*_t+Math.ceil(this.element.clientHeight/C),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));$(this.#n,...s.length?s:[f("div","nothing",this.#i)]),this.#n.style.paddingTop=`${t*C}px`,this.#n.style.height=this.#e.length?`${this.#e.length*C}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((i,o)=>{let a={class:this.#t[o].style,role:"gridcell"};return f("div",a,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#o=e,(o||i.detail===2?t.toggle:t.choose)?.())};return f("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#p(t){if(t.target!==this.element||W(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/C)-2,o=()=>s.findLastIndex((c,l)=>l<e&&c.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#d(e+1),ArrowUp:()=>this.#d(e-1),PageDown:()=>this.#d(e+i),PageUp:()=>this.#d(e-i),Home:()=>this.#d(0),End:()=>this.#d(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#d(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#d(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(T(t),a[t.key]())}#d(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function Re({title:r,style:t,meaning:e,sort:s,sorted:n}){return f("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?f("button",{type:"button",onclick:s},r):r)}var Jt=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function N(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function E(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of Jt.slice(0,-1)){let s=r/e;if(s>=.9995)return`${N(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${N(r)} ns`:"0"}function K(r,t,e=r){if(!r)return"0";let[s,n]=Jt.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${N(r/n,Math.max(i,0))} ${s}`}function ft(r){for(let[t,e]of Object.entries({GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${N(s,s>=9.95?0:1)} ${t}`}return`${N(r)} B`}function F(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function et(r,t){return`${N(r)} ${t}${r===1?"":"s"}`}function Ft(r){return Number.isInteger(r)&&Math.abs(r)<1e15?N(r):String(Number(r.toPrecision(4)))}function B(r,t,e,s=E){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let a=`width:${100*o/e}%;background:${r[i]}`;return f("i",{style:a,title:`${i}: ${s(o)}`})});return f("span","meter",...n)}function ut(r){return f("i",{class:"swatch",style:`background:${r}`})}var Le=.1,Ne=200,Pe=30,mt=class{#t;#e;#s=new _("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let h=i?.parent;h;h=h.parent)this.#n.set(h.key,!0);let o=n.total[s],a=[],c=[...e.children(n)].reverse(),l=-1;for(let h;h=c.pop();){let p=e.children(h),u=!e.isBottomUp&&h.total[s]>Le*o&&a.length<Ne,x=this.#n.get(h.key)??u;if(h===i&&(l=a.length),a.push(this.#o(h,o,p.length?x:void 0)),x)for(let m=p.length;m--;)c.push(p[m])}let d=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#i(),a,`There are no such events ${d}.`),i&&this.#s.reveal(l)}#i(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:a,kind:c,name:l,library:d,place:h,total:p}=t;return{cells:()=>{let{measure:g,isBottomUp:b,counted:w}=i,{self:y,total:v}=i.amounts(t),M=g==="calls"||g==="count",A=g==="device"?"device":M?"dispatch":p.mainCause,j=g==="cost"?p.parts:{[A]:p[g]},H=`margin-left:${Math.min(a,Pe)*10}px`;return[p.text(g),p[g]>=e/200&&e>0&&F(p[g],e),B(n.profile.data.tones,j,e,M?N:E),(b?v:y)?.text(g),(n.profile.data.isForeign?y:p).text(c?"count":w),[f("span",{class:s===void 0?"leaf":"twisty",style:H}),(c||d)&&f("span","tag",c||d),h&&!d&&f("span","muted",`${h.label} `),(l!=="<module>"||!h?.code)&&f(h&&!d?"b":"span","",`${l} `),h&&f("span",d?"muted":"",d?h.label:h.code)]]},depth:a,open:s,toggle:()=>{this.#n.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:d?"library":"",marked:i.isMarked(t)}}};var st=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map(n=>({band:s,from:e,to:e+=n}))),this.cachedPaths=new Map}kind(t){return this.data.kinds[this.sites.kind[t]]}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function D(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var gt=class{onChange=()=>{};#t;#e=()=>this.onChange();#s=I("from",["top down","bottom up"],this.#e);#n=f("input",{type:"checkbox",onchange:this.#e});#i;#o;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,a=n.filter((d,h)=>s.sites.kind.includes(h)),c=o.unfolded.steps.library.some(d=>i[d]!=="");this.countsOnly=e,this.#i=I("kind",["all",...a],this.#e);let l=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#o=I("by",l,this.#e),this.controls=[this.#s.element,...e?[]:[this.#i.element,this.#o.element],...c?[f("label","",this.#n,"library frames")]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#i.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#o.select.value,e=this.#i.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#i.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#r(){return this.#t.profile.data.trees[this.#n.checked?"unfolded":"folded"]}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:o}=t.totals.amounts,a=this.#i.select.value,c=e.sitesWhere(h=>(a==="all"||a===e.kind(h))&&(s[h]||n[h]||i[h]||o[h])),l=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:l,depth:-1,step:-1,sites:c,total:t.sum(c)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#r,a=e.profile.paths(this.#r),c=t.depth+1,l=this.isBottomUp?-1-c:c,d=[];for(let[p,u]of D(t.sites,x=>a[x].at(l))){if(p===void 0)continue;let[x,m]=[s[o.name[p]],s[o.library[p]]],[k,g]=[i[o.kind[p]]??"",n[o.place[p]]],b=`${t.key}/${x} ${k} ${g?.file}:${g?.line}`,w=e.sum(u);d.push({key:b,parent:t,depth:c,step:p,name:x,library:m,kind:k,place:g,sites:u,total:w})}let{measure:h}=this;return d.sort((p,u)=>u.total[h]-p.total[h]||u.total.count-p.total.count),t.children=d}amounts(t){let e=this.#t,{steps:s}=this.#r,n=e.profile.paths(this.#r);if(this.isBottomUp){let a=l=>n[l].includes(t.step),c=t.depth?void 0:t.parent?.sites;return{self:t.total,total:c&&e.sum(c.filter(a))}}let i=a=>e.profile.data.isForeign||s.kind[a]<0&&(t.library!==""||!s.library[a]),o=t.sites.filter(a=>!n[a].slice(t.depth+1).some(i));return{self:e.sum(o),total:t.total}}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(a=>o?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(a=>e?.[a]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(c=>i.place(c))),a=o.size===1?[...o][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var wt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new _(e)),this.note=f("div","hint","These tables are of the whole profile, not of the range."),this.element=f("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([c,l],d,h)=>({title:c,meaning:l,style:d===h.length-1?"code":d?"number":"number strong"})),a=s.map((c,l)=>{let d=n[l];if(!d)return{cells:()=>c};let h=()=>t.toggle({place:d},this);return{cells:()=>c,marked:t.isPicked(d),choose:h}});this.#e[i].show(o,a,"")})}};function Zt(r){let{tones:t}=r.profile.data,{peaks:e,rows:s,remarks:n}=r.profile.data.efficiency,i=n.map(c=>f("div","hint muted",...P(c)));if(!s.length)return f("section","",...i);let o=(c,l)=>f("tr","",...l.map(d=>f(c,"",d))),a=s.map(({device:c,compute:l,memory:d,share:h,verdict:p,place:u})=>{let x=B(t,{device:Math.min(h,1)},1,()=>F(h,1)),m=L(u.label,u.file,()=>r.toggle({place:u}),"link"),k=f("code",{title:u.code},u.code),g=o("td",[c,l,d,h<0?"":x,p,m,k]);return r.listeners.add(()=>g.classList.toggle("marked",r.isPicked(u))),g});return f("section",{class:"efficiency","aria-label":"Roofline"},f("div","",f("b","","Roofline "),f("span","muted",e)),f("table","",o("th",["device","compute","memory","","bound","line",""]),...a),...i)}var xt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(f("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=Qt(nt(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",Ce(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function Ce(r){let t=r.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function nt(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function Qt([r,t,e]){return(.299*r+.587*t+.114*e)/255}function bt(r){return Qt(r)>.5?"#111":"#fff"}var kt=20,_e=.001,Fe=4e3,yt=class{#t;#e;#s;#n=f("div","boxes");#i=new Map;#o="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=a=>this.#l(a),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=f("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#i.clear();let n=s;for(let l=s;l;)this.#a(n=l,0,1,s),l=t.children(n).find(({key:d,total:h})=>h[e]&&`${this.#o}/`.startsWith(`${d}/`));let i=[{parent:n,left:0}];for(let{parent:l,left:d}of i){let h=t.children(l),p=h.reduce((x,m)=>x+m.total[e],0),u=Math.min(l.total[e]/p,1)/n.total[e];for(let x of h){let m=x.total[e]*u;if(!(m>=_e)||this.#i.size>=Fe)break;this.#a(x,d,m,s),i.push({parent:x,left:d}),d+=m}}let o=!s.total[e],a=f("div","nothing",`Nothing here has any ${e} to draw.`);$(this.#n,...o?[a]:this.#i.values());let c=Math.max(...[...this.#i.keys()].map(({depth:l})=>l));this.#n.style.height=o?"":`${(c+2)*kt}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:a,profile:c}=this.#t,{name:l,kind:d,library:h,place:p,total:u,sites:x}=t,m=o?"dispatch":u.cost?u.mainCause:"device",k=c.data.tones[h||!t.parent?"step":m],g=a&&!x.some(M=>a[M]),b=d==="compile"?`compile ${l}`:l,w=!p||h?b:`${p.label} ${p.code||l}`,y=`${u.text(i)} \xB7 ${F(u[i],n.total[i])}`,v=f("div",{class:`box ${g?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*kt}px;background:${k};color:${bt(nt(k))}`,onclick:M=>this.#c(t,M.detail===2),onpointermove:M=>this.#s.show(M,f("b","",`${d||h} ${l}`),p&&f("code","",`${p.label} ${p.code}`),`${i} ${y}`,f("span","muted","Double-click to zoom"))},s>.015&&f("span","",`${h&&`${h}: `}${w}  ${u.text(i)}`));this.#i.set(t,v)}#c(t,e){this.#r=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(W(t)||t.shiftKey)return;let e=[...this.#i.keys()],s=e.find(({key:d})=>d===this.#r)??e[0],n=e.filter(({depth:d})=>d===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:d})=>d===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;T(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[a,{scrollTop:c,clientHeight:l}]=[(o.depth+1)*kt,this.element];this.element.scrollTop=Math.min(Math.max(c,a+kt-l),a)}};function Bt(r){let t=f("span","chips"),e=(s,n)=>{let i=()=>r.select({...r.selection,...n});return L(f("span","",s),"Clear this (Esc)",i,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=r,[a,c]=n??[0,0],l=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],d=`${E(c-a)} from ${K(a,(c-a)/100)}`;$(t,n&&e(d,{start_ns:void 0,end_ns:void 0}),i&&e(l.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function te(r,t){let e=f("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${r.detail} ${r.kernel?.isLinked}`;o!==s&&$(e,...Be(r)),s=o};r.listeners.add(n),n();let i=t?r.profile.data.notes:[];return f("footer","",...i.map(o=>f("div","",...P(o))),e)}function Be(r){let{leftOut:t}=r.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:r.detail==="done"||!r.kernel?[e]:!r.detail&&r.kernel.isLinked?[e,L("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[e,...P('For all of it, run the cell again or use `p.save("report.html")`.')]}function se({wall:r,counts:t}){return f("header","",f("b","wall",E(r)),f("span","muted",t.join(" \xB7 ")))}function ne({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:a})=>f("span",{title:a,class:o?"":"muted"},ut(e[i]),`${i} ${E(o)} `,o>0&&f("span","muted",F(o,r))));return f("section","split",B(e,s,r),f("div","legend",...n))}function ie(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data;return f("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>ze(r,n,i+1)),e&&f("p","muted",...P(e)),s&&f("p",`verdict ${s.isHealthy?"healthy":""}`,f("b","",`${s.title} `),...P(s.text)))}function ze(r,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...a]},c){let l=f("details",{class:`finding ${i?"waste":""}`,open:c===1||void 0}),d=h=>{if(h.target.matches(".link"))return;let p=l.open&&r.isPicked(o);l.open&&!p&&h.preventDefault(),r.pick(p?{}:{place:o})};return r.listeners.add(()=>l.classList.toggle("marked",r.isPicked(o))),$(l,f("summary",{onclick:d},f("span","title",`${c}. `,...P(t)),f("span","worth",n),ee(r,o)),f("div","explanation",o.code&&f("div","",f("code","",o.code)),e&&f("div","",...P(e)),s&&f("div","",f("b","","Fix: "),...P(s)),a.length>0&&f("div","muted","See also",...a.map(h=>ee(r,h)))))}function ee(r,t){return L(t.label,t.code||t.file,()=>r.toggle({place:t}),"link")}var Ie=15,We=.01,vt=class{#t;#e=new _("Source");#s=I("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;element=this.#e.element;controls=[this.#s.element];constructor(t){this.#t=t}update(t){let e=this.#t,{isRange:s}=e.totals,n=this.#o(),i=n.flatMap(({lines:g})=>g),o=({own:g})=>Math.max(g.cost,s?g.device:0),a=i.filter(({total:g})=>!g.isEmpty);a.sort((g,b)=>o(b)-o(g));let c=a.length?o(a[0]):0,{select:l}=this.#s;this.#n&&i.length+n.length>Ie&&(l.value="costly lines");let d=l.value==="lines by cost",h=s?[]:e.profile.data.findings.map(({places:g})=>g[0]),p=g=>l.value==="all lines"||Math.max(g.total.cost,o(g))>=We*e.totals.time||g===a[0]&&o(g)>0||h.some(({file:b,line:w})=>b===g.file&&w===g.row.line)||this.#i(g),u=n.map(({file:g,lines:b})=>({file:g,lines:Ke(b,p)})).filter(({lines:g})=>g.length),x=new Map,m=g=>{let b=this.#r(g,c,d);return x.set(g,b),[b,...s?[]:g.row.beneath.map(He)]},k=d?a.flatMap(m):u.flatMap(({file:g,lines:b})=>[je(g),...b.flatMap((w,y)=>{let v=y>0&&w.row.line>b[y-1].row.line+1;return m(w).map((M,A)=>v&&!A?Ue(M,"skips"):M)})]);if(this.#e.show(De(s,d),k,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let g=[...a,...i].find(w=>x.get(w)?.marked)??a[0],b=x.get(g);b&&(b.marked||!t.pick)&&this.#e.reveal(k.indexOf(b))}this.#n=!1}#i({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#o(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=D(i,l=>e.sites.place[l]),a=i.flatMap(l=>{let d=[...n[l].map(h=>s.place[h]),e.sites.place[l]];return[...new Set(d)].map(h=>({place:h,site:l}))}),c=D(a,({place:l})=>l);return e.data.source.map(({file:l,rows:d})=>({file:l,lines:d.map(h=>{let[p,u]=h.place<0?[]:[o.get(h.place),c.get(h.place)],x=t.sum(u?.map(({site:m})=>m)??[]);return{file:l,row:h,sites:p??[],own:t.sum(p??[]),total:x}})}))}#r(t,e,s){let{file:n,row:i,own:o,total:a}=t,c=this.#t,{totals:l}=c,{places:d,tones:h}=c.profile.data,p=d[i.place],u=l.isRange&&o.device>o.cost?{device:o.device}:o.parts,x=()=>i.tokens.map(([m,k])=>m?f("span",m,k):k);return{style:a.isEmpty?"idle":o.cost>=l.time/10?"hot":"",marked:this.#i(t),choose:()=>c.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=l.time/200&&F(o.cost,l.time),!o.isEmpty&&B(h,u,e),f("span",a.cost>1.01*o.cost?"":"muted",a.text("cost")),o.text("device"),o.text("calls"),s?p?.label:`${i.line||""}`,f("span",{title:p?.code},...x())]}}};function Ke(r,t){let e=[],s=0;for(let n of r.toReversed()){let i=n.row.tokens.map(([,c])=>c).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function De(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched"},{title:"device",style:"number optional",meaning:"Time in the kernels of this line"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function Ue(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function je(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[f("b","",r.slice(t)),f("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function He({depth:r,name:t,where:e,total:s}){let n=[`${"  ".repeat(r+1)}\u2514 ${t}`,f("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",E(s),"","","",n]}}var oe=`:host {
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

/* The roofline */
.efficiency {
  margin-top: 10px;
  overflow-x: auto;
}
.efficiency table {
  width: 100%;
  border-collapse: collapse;
  font: inherit;
}
.efficiency :is(th, td) {
  padding: 1px 6px;
  text-align: left;
  white-space: nowrap;
}
.efficiency th {
  border-bottom: 1px solid var(--rule);
  color: var(--muted);
  font-weight: normal;
}
.efficiency :is(th, td):nth-child(-n + 3) {
  text-align: right;
}
.efficiency td:last-child {
  width: 100%;
  max-width: 0;
  overflow: hidden;
  text-overflow: ellipsis;
}
.efficiency .meter {
  width: 60px;
}
.efficiency .marked {
  background: var(--chosen);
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
`;var re={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","place"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},Ge={op:"name",place:"line",callPlace:"line"},it=class{#t;#e;#s;#n=()=>this.update({});#i=dt("Filter",this.#n);#o;#r;#a={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new _(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((l,d)=>n.kind.includes(d)&&!["op","kernel","python"].includes(l)),o=Object.keys(re[e]).filter(l=>l!=="shape"||s.hasShapes),c=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#o=I("kind",e==="ops"?c:["kernel"],this.#n),this.#r=I("group by",o,this.#n),this.element=this.#s.element,this.controls=[this.#r.element,this.#i],e==="ops"&&i.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=re[this.#e][this.#r.select.value],n=this.#c(s),i=this.#l(s,n),o=i.find(({heading:p,value:u})=>u&&p.title===this.#a.title),{value:a=()=>0,heading:c}=o??i[0],l=!o||this.#a.descending;n.sort((p,u)=>Ze(a(p),a(u),l));let d=i.map(({heading:p,value:u})=>{let{title:x}=p;return{...p,sort:u&&(()=>{let g=!p.style.includes("number");this.#a={title:x,descending:p===c?!l:!g},this.update({})}),sorted:p===c?l?"descending":"ascending":void 0}}),h=n.map(p=>({cells:()=>i.map(({cell:u})=>u(p)),marked:p.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#h(s,p),this)}));this.#s.show(d,h,this.#p()),t.pick&&t.origin!==this&&this.#s.reveal(h.findIndex(p=>p.marked))}#c(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#o.select.value,o=[i,...i==="op"?["kernel"]:[]].map(p=>n.indexOf(p)),{listed:a,kind:c}=s.sites,l=s.sitesWhere(p=>a[p]&&o.includes(c[p])),d=this.#i.value.toLowerCase().split(/\s+/);return[...D(l,p=>t.map(u=>s.sites[u][p]).join()).values()].map(p=>({sites:p,sum:e.sum(p),texts:Je(s,t,p[0])})).filter(({sum:p})=>!p.isEmpty).filter(({texts:p})=>d.every(u=>p.join(" ").toLowerCase().includes(u)))}#l(t,e){let{profile:s,totals:n}=this.#t,i=this.#o.select.value,{isForeign:o}=s.data,a=o&&!n.isRange?Ye:{},c=!o&&["span","mark","callback"].includes(i),l=i==="kernel"?"device":n.isRange||c?"host":"cost",d=i==="op"?"calls":"count",h=i==="kernel"?"device":"host",p=e.reduce((w,{sum:y})=>Math.max(w,y[l]),0),u=(w,y="number")=>({heading:{title:w,style:y,meaning:Ve[w],...a[w]},value:({sum:v})=>v.text(w)==="unknown"?NaN:v[w],cell:({sum:v})=>v.text(w)}),x=(w,y,v=E)=>({heading:{title:w,style:"number optional"},value:y,cell:M=>y(M)>0&&v(y(M))}),m=(w,y)=>v=>{let M=v.sites.filter(A=>s.kind(A)===i&&s.sites.count[A]);return M.length?M.map(A=>w[A]).reduce((A,j)=>y(A,j)):NaN},k=({sum:w})=>w[d]?w[h]/w[d]:NaN,g=i!=="kernel"&&!n.isRange;return[u(l,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:w})=>{let y=i==="kernel"?"device":c?i:"";return B(s.data.tones,y?{[y]:w[l]}:w.parts,p)}},l==="cost"&&u("host"),i==="op"&&u("device"),u(d,"number short"),g&&x("min",m(s.sites.shortest,Math.min)),x("mean",k),g&&x("max",m(s.sites.longest,Math.max)),e.some(({sum:w})=>w.bytes>0)&&i!=="op"&&x("bytes",({sum:w})=>w.bytes,ft),...t.map((w,y)=>!(y>0&&t.length>2&&e.every(({texts:M})=>!M[y]))&&qe(w,y,t.length>2))].filter(w=>w!==!1)}#h(t,{sites:e}){let{profile:s}=this.#t,n=l=>{let d=new Set(e.map(h=>s.sites[l][h]));return d.size===1?[...d][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let l=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:l}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),c=o[n("place")];return{name:i[a]??(c?void 0:i[n("op")]),place:c}}#p(){let{profile:t,totals:e}=this.#t;return this.#i.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?'No kernels were traced here. kernels="all" traces every one.':`There are none ${e.isRange?"in this range":"in this profile"}.`}},Ve={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels. ~ is scaled up from some calls, and \u2265 was seen only in part."},Ye={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function qe(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:Ge[r]??r,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>f("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function Je(r,t,e){return t.map(s=>{if(s!=="place"&&s!=="callPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function Ze(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?Qe.compare(r,`${t}`):r-+t;return e?-s:s}var Qe=new Intl.Collator("en",{numeric:!0});var ts=12,es=80;function ae(r,t,e){let s=Object.keys(t),n=f("span","controls"),i=f("div",{role:"tabpanel"}),o=f("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),a=s[0],c={},l=b=>{o.hidden=!r.range;try{t[a].update(b)}catch(w){console.error(w),$(i,f("div",{class:"nothing",role:"alert"},`This view failed: ${w}`))}},d=b=>{a=b,p.forEach((w,y)=>{w.ariaSelected=`${s[y]===b}`,w.tabIndex=s[y]===b?0:-1}),$(n,...t[b].controls),$(i,t[b].element),l({pick:r.matches!==void 0})},h=b=>{let w={ArrowLeft:-1,ArrowRight:1}[b.key];if(!w)return;T(b);let y=(s.indexOf(a)+w+s.length)%s.length;d(s[y]),p[y].focus()},p=s.map(b=>f("button",{type:"button",role:"tab",onclick:()=>d(b),onkeydown:h},b)),[u,x]=[0,0],m=()=>{let b=performance.now();l(c),[c,x]=[{},performance.now()-b]},k=pt(m);r.listeners.add(({data:b,range:w,pick:y,origin:v})=>{y&&(c={...c,pick:y,origin:v}),w&&x>ts?(clearTimeout(u),u=setTimeout(m,es)):(b||w||y)&&k()}),d(a);let g=f("div","toolbar",f("span",{role:"tablist"},...p),e,n);return{element:f("section","views",g,i,o),refresh:()=>l({})}}var zt=5;function Mt(r,t){let{profile:e}=r,{site:s,value:n,merged:i,count:o}=e.bars,a=e.role(t),c=s[t]<0?a:e.text("name",s[t]);return i[t]?`${N(o[t])}\xD7 ${a==="wait"?a:c}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${c}`:c}function $t(r,t){let{profile:e}=r,{site:s,start:n,length:i,value:o,merged:a,launcher:c}=e.bars,l=`${E(i[t])} from ${K(n[t],i[t]/100)}`;if(a[t])return ss(r,t,l);let[d,h]=[s[t],e.role(t)],p=h==="pause"&&"A pause, or nbprof's own work. The wall time leaves it out.";if(d<0)return[f("b","",Mt(r,t)),l,p];let[u,x,m]=[e.text("name",d),e.place(d),e.kind(d)],k={wait:"waiting in",running:"unfinished work of"}[h]??m,g=["scope","phase",m==="kernel"?"result":"shape"],b=h==="event"&&m==="op"?r.launchedBy(t).length:0,w=n[t]-n[c[t]];return[f("span","",`${k} `,f("b","",u)),l+(o[t]>=0?` \xB7 ${ft(o[t])}`:""),x&&f("code","",`${x.label} ${x.code}`),g.map(y=>e.text(y,d)).filter(Boolean).join(" \xB7 "),b>0&&`launched ${et(b,"kernel")}`,m==="kernel"&&`launched by ${e.text("op",d)}${w>0?`, ${E(w)} earlier`:""}`]}function ss(r,t,e){let{count:s,length:n,shared:i}=r.profile.bars,[o,a]=r.block(t),c=Array.from({length:a-o},(d,h)=>o+h),l=c.reduce((d,h)=>d+s[h],0);return[f("b","",`${et(l,"event")}, merged`),e,...c.slice(0,zt).map(d=>`${Mt(r,d)}: ${E(n[d]-i[d])}`),c.length>zt&&`and ${c.length-zt} more`]}function O(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}function U(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function St(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(U(r,e),e),n=new AbortController,i={signal:n.signal},o=!1,a=c=>{o||=Math.hypot(c.x-e.x,c.y-e.y)>3,o&&s.move(U(r,c),c)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,i),r.addEventListener("pointerup",c=>o||s.click?.(c),i),r.addEventListener("lostpointercapture",()=>n.abort(),i)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var z=18,G=16,le=30,ce=2,It=[0,.16,-.12],ot=class{lanes=[];rows=[];height=z;litBefore;litEvents=0;constructor(t){let{bars:e,data:s}=this.profile=t;this.#t();let n=Object.values(s.tones).flatMap(i=>It.map(o=>nt(i).map(a=>Math.round(a+Math.abs(o)*((o>0?255:0)-a)))));this.pixels=Int32Array.from(n,([i,o,a])=>i|o<<8|a<<16),this.inks=n.map(bt),this.shadeOfSite=Uint8Array.from(t.sites.name,(i,o)=>["op","kernel","span"].includes(t.kind(o))?i%It.length:0),this.eventRole=s.roles.indexOf("event"),this.busyBefore=new Float64Array(e.start.length+1);for(let i=0;i<e.start.length;i++){let o=e.length[i]-(e.merged[i]?e.shared[i]:0);this.busyBefore[i+1]=this.busyBefore[i]+o}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*It.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let a=e[o]<0?0:t[e[o]];i[o+1]=i[o]+a,a&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.rows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,a=O(i,s,t,e),c=a<e?Math.max(o.start[a]-s,0):1/0,l=a>t?s-i[a-1]:1/0;return t===e||Math.min(c,l)>n?-1:this.block(c<=l?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[O(e,e[t]-.5,n,i),O(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],a=(l,d,h)=>s*(n[l]-d||l-h),c=-1;for(let l=0;l<n.length;l++)o[l+1]===o[l]||i[l]!==this.eventRole||a(l,t,e)>0&&(c<0||a(l,n[c],c)<0)&&(c=l);return c}launchedBy(t){let{launcher:e}=this.profile.bars,s=[];for(let{band:n,from:i,to:o}of this.rows)if(n.kind==="kernels")for(let a=i;a<o;a++)e[a]===t&&s.push(a);return s}#t(){for(let t of this.profile.rows){let{band:e}=t,s=this.lanes.at(-1);(s?.band?.lane!==e.lane||s.band.track!==e.track)&&(s={name:e.lane,top:this.height,height:2*ce,band:e},this.lanes.push(s)),this.rows.push({...t,top:s.top+s.height-ce}),s.height+=G,this.height=s.top+s.height}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:le,counter:t}),this.height+=le}};var he=56<<24|9474192,de=.4;function pe(r,{from:t,to:e},s,n,i,o){let{profile:a,busyBefore:c,litBefore:l,pixels:d}=r,{start:h,length:p,merged:u}=a.bars,x=O(h,n+i*s.length,t,e),m=O(a.ends,n-.5,t,e);for(;m<x;){let k=(h[m]-n)/i,g=p[m]>=i,b=Math.max(g?Math.round(k):Math.floor(k),0),w=m+1;if(g)u[m]&&(w=O(h,h[m],w,x));else for(w=O(h,n+(b+1)*i,w,x);p[w-1]>=i;)w--;let y=c[w]-c[m],v=!l||l[w]>l[m],M=m;l&&v?M=O(l,l[m],m,w+1)-1:g||(M=O(c,c[m]+y/2,m+1,w)-1);let A=l?1:Math.min(y/(g?p[m]:i),1),j=Math.round(255*(de+(1-de)*A)),H=v?j<<24|d[r.colour(M)]:he,Z=b+1;if(g){let S=Math.round(k+p[m]/i);if(Z=Math.min(S-b>3?S-1:S,s.length),s.fill(H,b,Math.max(Z,0)),u[m])for(let X=b+3;X<Z;X+=4)s[X]=0}else(H!==he||!s[b])&&(s[b]=H);(g||w===m+1)&&o?.(M,b,Z,v),m=w}}var Wt="#2f80ed",q=class{element=f("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=f("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let a=this.measure(t),c=a<=n?t.length:Math.floor(t.length*n/a)-2;c<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(a<=n?t:`${t.slice(0,c)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,a)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[a]),this.width)]).filter(([o,a])=>a>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,a]of i)n.rect(o,e,a-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#s];if(!e.length)return n;let a=new ImageData(i,e.length),[c,l]=[new Int32Array(a.data.buffer),this.width/i],d=this.#e/i,h=Math.round(this.#t/d)*d;return e.forEach((p,u)=>{let x=c.subarray(u*i,(u+1)*i);pe(t,p,x,h,d,(m,k,g,b)=>{n.push({bar:m,left:k*l,right:g*l,isLit:b,row:u})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:p},u)=>{this.pen.drawImage(o,0,u,i,1,0,p,this.width,s)}),n}};var Et=G-1,ns=90,is=300;function fe(r,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:a,height:c}=r,l=(p,u)=>p+u>s+z&&p<s+c,d=os(r,e);o.save(),o.beginPath(),o.rect(0,z,a,c),o.clip(),o.translate(0,-s);for(let p of t.lanes.filter(({top:u,height:x})=>l(u,x)))r.tint(.12,[0,p.top,a,1]),p.counter&&ls(r,e,p,p.counter,t.profile.data.tones),p.band?.kind==="kernels"&&rs(r,t,p);let h=t.rows.filter(({top:p})=>l(p,G));for(let{bar:p,left:u,right:x,isLit:m,row:k}of r.bars(t,h,Et)){let{top:g,band:b}=h[k],{length:w,merged:y}=t.profile.bars;if(b.kind==="spans"&&!w[p])as(r,u,g);else if(x-u>24){let v=m&&!y[p]?t.inks[t.colour(p)]:void 0,M=g+Et/2+.5;r.write(Mt(t,p),u+3,M,x-u-6,v,m?1:.5)}}return i&&cs(r,t,i),o.restore(),n&&Ut(r,n,!0),d}function os(r,t){let e=Math.max(t.span*ns/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let a=Math.round(r.x(o)),c=(i?"+":"")+K(o-i,n,t.end-i);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(c)<r.width&&r.write(c,a+4,z/2,r.width,void 0,.65)}return i}function rs(r,t,{top:e,height:s}){let{unknown:n}=t.profile.data.timeline;for(let[i,o]of r.hatch(n,e+1,s-1)){let a=o-i>220?"unknown: kernels not traced":"unknown",c=r.measure(a);if(c+12>o-i)continue;let l=(i+o-c)/2;r.pen.clearRect(l-3,e+s/2-6,c+6,13),r.write(a,l,e+s/2+1,c,void 0,.6)}}function as({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var Kt=new WeakMap;function Dt(r){let[t,e]=Kt.get(r)??[1/0,-1/0];if(!Kt.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);Kt.set(r,[t,e])}return[t,e]}function ls({pen:r,width:t},e,{top:s,height:n},i,o){let[a,c]=Dt(i),{time:l,value:d}=i,h=m=>s+4+(n-8)*(c>a?(c-m)/(c-a):.5),[p,u]=[new Path2D,new Path2D],x=O(l,e.start);for(let m=0;m<t;m++){let k=x?d[x-1]:NaN,g=k;for(let y=e.timeAt((m+1)/t);l[x]<=y;x++){let v=d[x];(v<k||Number.isNaN(k))&&(k=v),(v>g||Number.isNaN(g))&&(g=v)}if(Number.isNaN(k))continue;let[b,w]=[g,k].map(y=>h(Math.min(Math.max(y,a),c)));p.rect(m,b-.75,1,w-b+1.5),u.rect(m,w,1,s+n-w)}r.fillStyle=o.transfer,r.fill(p),r.globalAlpha=.15,r.fill(u),r.globalAlpha=1}function cs(r,t,{bar:e,call:s,kernels:n}){let{pen:i}=r,{bars:o,ends:a}=t.profile,c=d=>{let h=r.x(o.start[d]);return{left:h,width:Math.max(r.x(a[d])-h,1),top:t.rowOf(d).top}};i.strokeStyle=i.fillStyle=r.theme.ink;for(let d of new Set([e,...s<0?[]:[s],...n.slice(0,is)])){let{left:h,width:p,top:u}=c(d);i.lineWidth=d===e?2:.6,i.strokeRect(h,u,p,Et)}let l=new Map;for(let d of n){let{band:h}=t.rowOf(d),p=l.get(h);(p===void 0||o.start[d]<o.start[p])&&l.set(h,d)}i.lineWidth=1.25;for(let d of l.values()){let[h,p]=[c(s),c(d)],[u,x]=[h.left+Math.min(h.width/2,4),h.top+Et],[m,k]=[p.left+Math.min(p.width/2,4),p.top-5];i.beginPath(),i.moveTo(u,x),i.bezierCurveTo(u,(x+k)/2+6,m,(x+k)/2-6,m,k),i.stroke(),i.fill(new Path2D(`M${m-3.5} ${k-1}h7l-3.5 7z`))}}function Ut(r,[t,e],s){let{width:n,height:i}=r,[o,a]=[r.x(t),r.x(e)];r.tint(.13,[o,0,a-o,i],Wt);for(let p of[o,a-1])r.tint(1,[Math.round(p),0,1,i],Wt);if(!s||a<0||o>n)return;let c=E(e-t),l=r.measure(c)+10,d=(Math.max(o,0)+Math.min(a,n))/2,h=Math.min(Math.max(d-l/2,0),n-l);r.tint(1,[h,1,l,z-3],"#1967d2"),r.write(c,h+5,z/2,l,"#fff")}var rt=5,ue=4,Ot=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new q(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#s(U(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),St(s,n=>{let{start:i,end:o,limit:a,span:c}=t,l=this.#s(n),d={start:o,end:i}[l]??n*a;return{move(h){let[p,u]=[Math.min(Math.max(h,0),1)*a,(h-n)*a];l==="inside"?t.show(i+u,o+u):t.show(Math.min(d,p),Math.max(d,p))},click:()=>t.show(n*a-c/2,n*a+c/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,a=(o-4)/2,c=[...D(t.rows,({band:h})=>h).values()].flatMap(h=>h.slice(0,ue)).filter(({band:h})=>h.kind==="kernels"||h.kind==="events"&&!h.track).slice(0,4*ue).map(h=>({...h,top:h.band.kind==="kernels"?2+a:2}));if(c.some(({band:h})=>h.kind==="kernels")&&s.hatch(t.profile.data.timeline.unknown,2+a,a),s.bars(t,c,a-1),e&&Ut(s,e,!1),n.isWhole)return;let l=Math.min(s.x(n.start),i-3),d=Math.max(s.x(n.end),l+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,l,o],"#000"),s.tint(.65,[d,0,i-d,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(l,.75,d-l,o-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,a,c]=[t*n,e,s].map(l=>this.#e.x(l));return i||o<a-rt||o>c+rt?"outside":c-a<3*rt?"inside":o<a+rt?"start":o>c-rt?"end":"inside"}};var me=60,hs=16,jt={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function ge(r,t,e,s){let n;t.addEventListener("pointermove",l=>n=U(t,l)),t.addEventListener("pointerleave",()=>n=void 0);let i=l=>{let d=l.deltaMode?hs:1,[h,p]=[l.deltaX*d,l.deltaY*d],u=l.ctrlKey||l.metaKey;if(!u&&(l.shiftKey||Math.abs(h)>Math.abs(p))){if(e.isWhole)return;e.pan((h||p)/t.clientWidth)}else if(u||r.matches(":focus")&&!(e.isWhole&&p>0)){let x=u&&Math.abs(p)<40?p/100:p/300;e.zoom(Math.exp(Math.min(Math.max(x,-1),1)),U(t,l))}else return;T(l)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,a=!1,c=()=>{let l=performance.now();for(let[d,h]of o)l<=h||(jt[d](e,Math.min(l-h,100),n??s()),o.set(d,l));a=o.size>0,a&&requestAnimationFrame(c)};r.addEventListener("keydown",l=>{if(W(l))return o.clear();l.code in jt&&(T(l),!o.has(l.code)&&(o.set(l.code,performance.now()+me),jt[l.code](e,me,n??s()),a||c()))}),r.addEventListener("keyup",l=>o.delete(l.code)),r.addEventListener("blur",()=>o.clear())}var Tt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var ds=3,At=class{focus;onFocus=()=>{};redraw=pt(()=>this.#l());#t;#e;#s;#n;#i=f("div","corner");#o=f("div","names");#r=f("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new ot(t.profile),this.view=new Tt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new q(e),this.#n=new Ot(this.view,e);let n=this.#s.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=f("div",{class:"frame",...i},this.#n.element,this.#r),$(this.#r,this.#o,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#c(),ge(this.element,n,this.view,()=>this.#a()),St(n,(o,a)=>this.#p(o,a)),n.className="lanes",n.addEventListener("pointermove",o=>this.#d(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#l()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new ot(this.#t.profile),this.#c();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let{scrollTop:e,clientHeight:s}=this.#r,{top:n}=this.scene.rowOf(t),i=n+G-s;this.#r.scrollTop=Math.min(Math.max(e,i),n-z),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,a)=>[Math.min(o[0],a[0]),Math.max(o[1],a[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(){let t=this.scene.lanes.map(e=>{let s={class:"name",style:`height:${e.height}px`,title:ps(e)};return f("div",s,e.name)});$(this.#o,this.#i,...t)}#l(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#s,this,this.#t],{clientHeight:o,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let c=fe(t,s,e,{scroll:a,range:i,focus:n});this.#i.textContent=c?K(c,e.span*10):"",this.#n.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#h(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#s,o=t.clientY-n.getBoundingClientRect().top,a=o<z?-1:o+this.#r.scrollTop,c=e.timeAt(U(n,t)),l=ds*e.span/i,d=s.rows.find(({top:h})=>a>=h&&a<h+G);return{time:c,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(h=>Math.abs(h-c)<2*l)??-1:-1,lane:s.lanes.find(({top:h,height:p})=>a>=h&&a<h+p),bar:d?s.nearest(d,c,l):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:a,bar:c}=this.#h(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let p=a<0?i:s.range?.[1-a]??i;return{move:u=>{let x=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(p,x),Math.max(p,x)],this)},click:()=>s.selectRange(c<0?void 0:this.times(c),this)}}let[{start:l,span:d},{scrollTop:h}]=[n,this.#r];return{move:(p,{clientY:u})=>{n.show(l+(t-p)*d,l+(1+t-p)*d),this.#r.scrollTop=h+e.clientY-u},click:()=>this.choose(c)}}#d(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#h(t),a=s||t.shiftKey,c=o>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":a?"col-resize":c;let{unknown:l}=this.scene.profile.data.timeline,d=l.start[O(l.end,e)]<=e,h=i?.counter?O(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...$t(this.scene,o));else if(i?.counter&&h>=0){let{name:p,value:u,time:x}=i.counter,m=`since ${K(x[h],this.view.span/1e3)}`;this.#e.show(t,f("b","",`${p} = ${Ft(u[h])}`),m)}else i?.band?.kind==="kernels"&&d?this.#e.show(t,f("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function ps({name:r,band:t,counter:e}){return e?`${r}: a counter, from ${Dt(e).map(Ft).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var fs=.004,us=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],ms={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},gs={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Rt=class{#t;#e;#s=dt("Search events",()=>this.#o());#n=f("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new At(t,e,s),{view:o}=i,a=us.map(([m,k])=>f("span","",f("kbd","",m),` ${k}`)),c=t.profile.data.isForeign?gs:ms,l=Object.entries(c).map(([m,k])=>f("span","",ut(t.profile.data.tones[m]),k)),d=f("div",{class:"help",hidden:!0},f("div","legend",...a),f("div","legend",...l)),h=L("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),p=f("span","controls",this.#s,L("\u2212","Zoom out (S)",()=>o.zoom(2)),L("+","Zoom in (W)",()=>o.zoom(.5)),L("all","Show everything (0)",()=>o.show(0,o.limit)),L("?","Keys, gestures and colours",()=>d.hidden=!d.hidden)),u=m=>{h.ariaExpanded=`${m}`,i.element.hidden=p.hidden=this.#n.hidden=!m,d.hidden=!0};u(!0);let x=f("div","toolbar",h,n,this.#n,p);this.element=f("section","timeline",x,d,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",m=>this.#l(m)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",m=>this.#c(m)),t.listeners.add(m=>this.#i(m)),this.#a()}#i({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#s.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:a,view:c}=i,l=a.nextLit(c.start,-1,1),d=l<0?a.nextLit(c.start,-1,-1):l;d>=0&&c.include(...i.times(d))}i.redraw()}#o(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let c=[t.kind(o),t.text("name",o),t.text("scope",o)].join(" ").toLowerCase();return+s.every(l=>c.includes(l))},i=s.length&&Uint8Array.from(t.sites.kind,(o,a)=>n(a));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=$t(t,e.bar);$(this.#n,n," \xB7 ",i)}else if(t.litBefore){let n=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";$(this.#n,`${et(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";$(this.#n,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")T(t),this.#s.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!W(t)){T(t);let o=t.shiftKey?-1:1,a=i?e.times(i.bar)[0]:o>0?n.start:n.end,c=s.nextLit(a,i?.bar??-1,o),l=c<0?s.nextLit(-o*(1/0),-1,o):c;if(l<0||!s.litBefore)return;let[d,h]=e.times(l),p=h-d;p&&p<fs*n.span&&n.frame(d-8*p,h+8*p),e.goTo(l)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(i?T(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!W(t)&&(T(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,a=n.rows.filter(({from:l,to:d})=>l<d),c=-1;if(o)if(t){let[{from:l,to:d},[h,p]]=[n.rowOf(o.bar),n.block(o.bar)],u=t>0?p:h-1;c=u>=l&&u<d?n.block(u)[0]:-1}else{let l=a[a.indexOf(n.rowOf(o.bar))+e];c=l?n.nearest(l,s.times(o.bar)[0],1/0):-1}else{let l=a.find(({band:d})=>d.kind==="events")??a[0];c=l?n.nearest(l,i.start,1/0):-1}c<0||(s.goTo(c),s.choose(c))}};var J=14,Lt=class{element=f("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=$(this.element,...s.map(p=>p&&f("div","",p)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,a]=[t-i.left,e-i.top],{offsetWidth:c,offsetHeight:l}=n,d=o+J+c<i.width?o+J:o-J-c,h=a+J+l<i.height?a+J:a-J-l;n.style.translate=`${Math.max(d,0)}px ${Math.max(h,0)}px`}hide(){this.element.hidden=!0}};var Ht=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],we={report:Ht,page:Ht,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function Xt(r,t,e){let s=f("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>ws(u,t)});r.attachShadow({mode:"open"}).append(f("style","",oe),s);let[n,i]=[new xt(s),new Lt],{data:o}=t.profile,a=we[e]===Ht,c=t.profile.ends.length>0||o.timeline.counters.length>0,l=we[e].filter(u=>a?u==="Devices"?o.deviceTables.length>0:o.isForeign&&u==="Source"?o.source.length>0:o.isForeign&&u==="Kernels"?o.hasKernels:u==="Timeline"?c:o.source.length>0||c:!0),d=new gt(t,e==="counts"),h={Source:()=>new vt(t),Branches:()=>new mt(t,d),Flame:()=>new yt(t,d,i),Ops:()=>new it(t,"ops"),Kernels:()=>new it(t,"kernels"),Devices:()=>new wt(t)},p=l.filter(u=>u in h).map(u=>[u,h[u]()]);if(a&&s.append(se(o),ie(t),ne(o)),l.includes("Timeline")){let u=p.length?void 0:Bt(t);s.append(new Rt(t,n,i,u).element)}if(p.length){let{element:u,refresh:x}=ae(t,Object.fromEntries(p),Bt(t));d.onChange=x,s.append(u)}a&&s.append(Zt(t)),s.append(te(t,a),i.element)}function ws(r,t){let e=r.key===" "||r.key==="Enter",s=!(r.shiftKey||r.ctrlKey||r.metaKey||r.altKey);r.key==="Escape"&&Object.keys(t.selection).length?(T(r),t.select({})):e&&s&&r.stopPropagation()}var xe=.01,xs=.1,bs=["python","compile","dispatch","transfer"];function be({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}function ke(r,t,e){let{bars:s,ends:n,sites:i,data:o}=r,a=()=>new Float64Array(r.siteCount),[c,l,d,h,p,u]=Array.from({length:6},a),[x,m,k,g,b,w,y]=Array.from({length:7},a),v={python:c,compile:l,dispatch:d,transfer:h,sync:h,wait:p},M=Object.keys(o.tones).map(S=>v[S]),A=o.roles.indexOf("event"),j=0;for(let{band:S,from:X,to:Gt}of r.rows){if(S.kind==="steps"||S.kind==="running")continue;let Vt=S.kind==="kernels"?k:m,Me=O(s.start,e-.5,X,Gt);for(let R=O(n,t-.5,X,Gt);R<Me;R++){let V=s.site[R],Q=s.length[R],ct=Math.min(n[R],e)-Math.max(s.start[R],t);if(V<0||Q&&!ct)continue;let Y=Q?ct/Q:1,ht=Q-s.shared[R];Y<1&&(j+=Math.min(ht,s.shared[R],ct,Q-ct)),Vt[V]+=ht*Y;let Yt=M[s.tone[R]];!o.isForeign&&Yt&&S.track===0&&(Yt[V]+=ht*Y),o.isForeign&&S.kind!=="spans"&&((Vt===m?u:p)[V]+=ht*Y),s.role[R]===A&&(g[V]+=s.merged[R]?s.count[R]*Y:1,b[V]+=Math.max(s.value[R],0)*(s.merged[R]?Y:1))}}let H=ks(o,t,e)>xe*(e-t);for(let S=0;S<r.siteCount;S++){i.nested[S]&&i.launcher[S]>=0&&(m[i.launcher[S]]+=m[S]);let X=r.kind(S)==="op"&&g[S]>0;y[S]=+(X&&(H||i.unseen[S]>0))}return{amounts:{...{python:c,compile:l,dispatch:d,transfer:h,waited:p,unsplit:u,inferred:x,host:m,device:k},count:g,bytes:b,scaled:w,unseen:y},time:e-t,isRange:!0,isRough:j>xe*(e-t),lacksKernels:H}}function ks({timeline:{unknown:r}},t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}var Nt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=!1;#s=!1;#n=!1;#i=!1;#o;constructor(t,e,s){let{amounts:n}=this.#o=e,i=0;for(let o of s){for(let l of bs)this.parts[l]+=n[l][o];this.parts.host+=n.unsplit[o];let a=e.isRange&&!t.data.isForeign;this.parts[a?"wait":"device"]+=n.waited[o],t.sites.nested[o]?i+=n.host[o]:this.host+=n.host[o];let c=t.kind(o);this.device+=n.device[o],this.calls+=c==="op"?n.count[o]:0,this.count+=Math.max(n.count[o],0),this.bytes+=n.bytes[o],this.#t+=n.inferred[o],this.#e||=n.scaled[o]>0,this.#s||=n.unseen[o]>0,this.#n||=n.count[o]<0,this.#i||=c==="kernel"}this.host||=i,this.cost=Object.values(this.parts).reduce((o,a)=>o+a),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#o,n=this[t],i=t==="device"||t==="count"&&this.#i,o=t==="device"?this.#s:t==="count"&&this.#n;if(!n)return o?"unknown":"";let a=t==="calls"||t==="count",c=this.#t+(this.#e?this.parts.device:0),l=(a?!Number.isInteger(n):e)||t==="cost"&&c>xs*n||i&&(this.#e||o);return(i&&s?"\u2265":l?"~":"")+(a?N(n):E(n))}};async function at(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,a)=>a?.$?a.$==="float"?ys(i,a):vs(i,a):a)}function ye(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function ys(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=r[t+n*e+i];return new Float64Array(s.buffer)}function vs(r,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(i);for(let c=0;c<n;c++){let l=256**c,d=e+c*s;for(let h=0;h<s;h++)a[h]+=r[d+h]*l}if(t==="steps")for(let c=0,l=i;c<s;c++){let d=r[e+c]&1&&n;a[c]=l+=d?-(a[c]+1)/2:a[c]/2}return a}var lt=class{selection={};detail="";listeners=new Set;#t;#e;constructor(t,e){this.profile=new st(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?ke(e,...t):be(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(o=>this.isPicked(o)),i=new Uint8Array(s.parent.length);s.parent.forEach((o,a)=>{i[a]=+(n[s.steps.place[s.step[a]]]||i[o]>0)}),this.#e=Uint8Array.from(s.ofSite,(o,a)=>{let c=[void 0,t.text("name",a),t.text("op",a)];return+((!this.hasLine||i[o]>0)&&c.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t){return new Nt(this.profile,this.totals,t)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#s({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}linkChanged(){this.profile.data.leftOut.length&&this.#s({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#s({});try{this.profile=new st(await at(await this.kernel.fetchAll())),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#s({data:this.detail==="done"})}}#s(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function Ms(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||$s(s)}async function $s(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,i=f("div");try{let o=new tt(()=>globalThis.nbprofLinks?.get(n)),a=new lt(await at(ye(e.textContent??"")),o);r.append(i),Xt(i,a,s),t.hidden=!0;for(let c of["nbprof-link","pointerenter","focusin"])r.addEventListener(c,()=>a.linkChanged())}catch(o){i.remove(),r.append(ve(o))}}var Ss={async render({model:r,el:t}){let e=t.appendChild(f("div"));t.classList.add("nbprof-widget");try{let s=new tt(()=>r),n=new lt(await at(Ct(r.get("_data"))),s),i=()=>n.select(r.get("selection"),s);return Xt(e,n,r.get("_shows")),i(),r.on("change:selection",i),()=>r.off("change:selection",i)}catch(s){e.replaceWith(ve(s))}}};function ve(r){return console.error(r),f("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return Ae(Es);})();
