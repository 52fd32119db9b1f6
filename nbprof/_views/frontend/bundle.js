"use strict";var nbprof=(()=>{var ke=Object.defineProperty;var ln=Object.getOwnPropertyDescriptor;var cn=Object.getOwnPropertyNames;var hn=Object.prototype.hasOwnProperty;var dn=(r,t)=>{for(var e in t)ke(r,e,{get:t[e],enumerable:!0})},pn=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of cn(t))!hn.call(r,n)&&n!==e&&ke(r,n,{get:()=>t[n],enumerable:!(s=ln(t,n))||s.enumerable});return r};var fn=r=>pn(ke({},"__esModule",{value:!0}),r);var mi={};dn(mi,{start:()=>di,widget:()=>fi});function f(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[o,i]of n)typeof i=="function"?s.addEventListener(o.slice(2),i):i!==void 0&&i!==""&&s.setAttribute(o,String(i));return S(s,...e)}function ot(r,t,...e){let s=document.createElementNS("http://www.w3.org/2000/svg",r);for(let[n,o]of Object.entries(t))s.setAttribute(n,o);return S(s,...e)}function S(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function B(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return f("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function K(r,t,e){let s=f("select",{"aria-label":r,onchange:e});return S(s,...t.map(n=>f("option",{},n))),{select:s,element:f("label","",r,s)}}function ft(r,t){return f("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t})}function _(r){r.preventDefault(),r.stopPropagation()}function X(r){return r.ctrlKey||r.metaKey||r.altKey}function T(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?f("code","",t):t)}function Nt(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var yt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let o=({reply:i,error:a},[l]=[])=>{i===e&&(t.off("msg:custom",o),l?s(ye(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",o),t.send({request:e})})}};function ye(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var mn=10,un=30,G=class{#t=new Map;#e;constructor(t){this.#e=t}open(t){this.#t.set(t,!0)}row(t,e,s,n){if(!s)return{depth:e};let o=this.#t.get(t)??n;return{depth:e,open:o,toggle:()=>{this.#t.set(t,!o),this.#e()}}}};function V({depth:r=0,open:t}){let e=`margin-left:${Math.min(r,un)*mn}px`;return f("span",{class:t===void 0?"leaf":"twisty",style:e})}var tt=20,ve=40,F=class{#t=[];#e=[];#s=f("div",{class:"row head",role:"row"});#n=f("div",{class:"body",role:"rowgroup"});#o="";#i=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),o={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:i=>this.#d(i)};this.element=f("div",o,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#o]=[t,e,s],this.#i=Math.min(this.#i,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(o=>o.matches(":focus-within"));S(this.#s,...t.map(gn)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this;this.#e[t]?.marked&&t!==this.#i&&(this.#i=t,this.#l());let n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let o=t*tt;if(!(t<0||n<=0)&&(o<s.scrollTop||o+tt>s.scrollTop+n)){let i=o<s.scrollTop?o:o+tt-n;s.scrollTop=e?o-tt*Math.floor(n/tt/2):i,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/tt,this.#e.length);return Math.max(Math.floor(t/ve)-1,0)*ve}#l(){let t=this.#r=this.#c(),e=t+3*ve+Math.ceil(this.element.clientHeight/tt),s=this.#e.slice(t,e).map((n,o)=>this.#h(n,t+o));this.#n.matches(":focus-within")&&this.element.focus({preventScroll:!0}),S(this.#n,...s.length?s:[f("div","nothing",this.#o)]),this.#n.style.paddingTop=`${t*tt}px`,this.#n.style.height=this.#e.length?`${this.#e.length*tt}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#i}`)}#h(t,e){let s=t.cells().map((o,i)=>{let a={class:this.#t[i].style,role:"gridcell"};return f("div",a,...[o].flat())}),n=o=>{let i=o.target.matches(".twisty");!i&&o.detail===1&&String(getSelection())||(this.#i=e,(i||o.detail===2?t.toggle:t.choose)?.())};return f("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#i?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||X(t)||t.shiftKey)return;let[e,s]=[this.#i,this.#e],n=s[e],o=Math.floor(this.element.clientHeight/tt)-2,i=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+o),PageUp:()=>this.#p(e-o),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(i()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(_(t),a[t.key]())}#p(t){this.#i=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#i,!1)}};function gn({title:r,style:t,meaning:e,sort:s,sorted:n}){return f("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?f("button",{type:"button",onclick:s},r):r)}var Je=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function M(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of Je.slice(0,-1)){let s=r/e;if(s>=.9995)return`${M(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${M(r)} ns`:"0"}function J(r,t,e=r){if(!r)return"0";let[s,n]=Je.find(([,i])=>e>=i)??["ns",1],o=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${M(r/n,Math.max(o,0))} ${s}`}function I(r){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${M(s,s>=9.95?0:1)} ${t}`}return`${M(r)} B`}function R(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function Z(r,t){return`${M(r)} ${t}${r===1?"":"s"}`}function $e(r){return Number.isInteger(r)&&Math.abs(r)<1e15?M(r):String(Number(r.toPrecision(4)))}function it(r,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let o=r/n;if(o>=.9995)return`${M(o,o>=9.95?0:1)} ${s}${t}`}return`${M(r)} ${t}`}function N(r,t,e,s=O){let n=Object.entries(t).filter(([,o])=>o>e/1e3).map(([o,i])=>{let a=`width:${100*i/e}%;background:${r[o]}`;return f("i",{style:a,title:`${o}: ${s(i)}`})});return f("span","meter",...n)}function rt(r){return f("i",{class:"swatch",style:`background:${r}`})}var wn=.1,bn=200,Pt=class{#t;#e;#s=new F("Branches","treegrid");#n=new G(()=>this.update({}));element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),o=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let p=o?.parent;p;p=p.parent)this.#n.open(p.key);let i=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let p;p=l.pop();){let d=e.children(p),m=!e.isBottomUp&&p.total[s]>wn*i&&a.length<bn,w=this.#n.row(p.key,p.depth,d.length>0,m);if(p===o&&(c=a.length),a.push(this.#i(p,i,w)),w.open)for(let g=d.length;g--;)l.push(d[g])}let h=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#o(),a,`There are no such events ${h}.`),o&&this.#s.reveal(c)}#o(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,o={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},i={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?i:o,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?o:i,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#i(t,e,s){let[n,o]=[this.#t,this.#e],{kind:i,name:a,library:l,place:c,total:h}=t;return{...s,cells:()=>{let{measure:w,isBottomUp:g,counted:u}=o,{self:b,total:k}=o.amounts(t),x=o.label(t),v=w==="calls"||w==="count",y=w==="device"?"device":v?"dispatch":h.mainCause,$=w==="cost"?h.parts:{[y]:h[w]};return[h.text(w),h[w]>=e/200&&e>0&&R(h[w],e),N(n.profile.data.tones,$,e,v?M:O),(g?k:b)?.text(w),(n.profile.data.isForeign?b:h).text(i?"count":u),[V(s),(i||l)&&f("span","tag",i||l),c&&!l&&f("span","muted",`${c.label} `),(a!=="<module>"||!c?.code)&&f(c&&!l?"b":"span","",`${x} `),x!==a&&f("span","muted",a),c&&f("span",l?"muted":"",l?c.label:c.code)]]},choose:()=>n.toggle(o.picked(t),this),style:l?"library":"",marked:o.isMarked(t)}}};var It=class{#t;#e=new Map;#s=new Map;#n=new Map;#o;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#o=t.sites.whole;e?.described.site.forEach((i,a)=>this.#e.set(i,a));for(let i of this.#e.keys())this.#n.set(i,[]);s.forEach((i,a)=>this.#n.get(i)?.push(a));let[n,o]=[0,0];e?.kernels.site.forEach((i,a)=>{this.#s.set(i,{row:a,op:n,neighbour:o}),n+=e.kernels.ops[a],o+=e.kernels.inputs[a]+e.kernels.consumers[a]})}kernelOf(t){return this.#o[t]}parts(t){return this.#n.get(t)??[]}rank(t){return this.#e.get(this.#o[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,o=this.#s.get(t);if(!e||!o)return;let{kernels:i,ops:a,neighbours:l}=e,{row:c}=o,h=(m,w,g)=>({count:g,shown:Array.from({length:w},(u,b)=>({kernel:l.site[m+b],label:s[l.label[m+b]],value:s[l.value[m+b]]}))}),p=m=>({op:s[a.op[m]],does:s[a.does[m]],shape:s[a.shape[m]],place:n[a.place[m]],share:a.share[m],flops:a.flops[m],bytes:a.bytes[m]}),d=o.neighbour+i.inputs[c];return{flops:i.flops[c],bytes:i.bytes[c],ops:Array.from({length:i.ops[c]},(m,w)=>p(o.op+w)),allOps:i.allOps[c],inputs:h(o.neighbour,i.inputs[c],i.allInputs[c]),consumers:h(d,i.consumers[c],i.allConsumers[c]),hlo:e.hlo[c]}}};var mt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,o)=>({band:s,depth:o,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new It(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function P(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}function z(r){return r.reduce((t,e)=>t+e,0)}var xn="Also show the frames that only pass a call on",_t=class{onChange=()=>{};#t;#e=()=>{this.#i.hidden=!this.#n.checked,this.onChange()};#s=K("from",["top down","bottom up"],this.#e);#n=f("input",{type:"checkbox",onchange:this.#e});#o=f("input",{type:"checkbox",onchange:this.#e});#i=f("label",{hidden:!0,title:xn},this.#o,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:o,trees:i}=s.data,a=n.filter((h,p)=>s.sites.kind.includes(p)),l=i.unfolded.steps.library.some(h=>o[h]!=="");this.countsOnly=e,this.#a=K("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=K("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#a.element,this.#c.element],...l?[f("label","",this.#n,"library frames"),this.#i]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#n.checked?this.#o.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,compile:n,device:o,count:i,waited:a,uncounted:l}=t.totals.amounts,c=this.#a.select.value,h=w=>c==="all"?!(e.sites.nested[w]&&this.measure==="host"):c===e.kind(w),p=e.sitesWhere(w=>h(w)&&(s[w]||n[w]||o[w]||i[w]||a[w]||l[w])),d=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:d,depth:-1,step:-1,sites:p,total:t.sum(p)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:o}=e.profile.data,{steps:i}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[d,m]of P(t.sites,w=>a[w].at(c))){if(d===void 0)continue;let[w,g]=[s[i.name[d]],s[i.library[d]]],[u,b]=[o[i.kind[d]]??"",n[i.place[d]]],k=`${t.key}/${w} ${u} ${b?.file}:${b?.line}`,x=e.sum(m,!0,g!=="");h.push({key:k,parent:t,depth:l,step:d,name:w,library:g,kind:u,place:b,sites:m,total:x})}let{measure:p}=this;return h.sort((d,m)=>m.total[p]-d.total[p]||m.total.count-d.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l),o=l=>e.sum(l,!0,t.library!=="");if(this.isBottomUp){let l=h=>n[h].includes(t.step),c=t.depth?void 0:t.parent?.sites;return{self:t.total,total:c&&o(c.filter(l))}}let i=l=>e.profile.data.isForeign||s.kind[l]<0&&(t.library!==""||!s.library[l]),a=t.sites.filter(l=>!n[l].slice(t.depth+1).some(i));return{self:o(a),total:t.total}}label({kind:t,name:e,sites:s}){let{profile:n}=this.#t,o=s.find(i=>t==="kernel"&&n.text("name",i)===e);return o===void 0?e:n.label(o)}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:o,matches:i}=this.#t;return o.name===void 0?this.#t.isPicked(s):t!==""&&e===o.name&&n.some(a=>i?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let o=this.children(n).filter(({sites:i})=>i.some(a=>e?.[a]));s.push(...o.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:o}=this.#t,i=new Set(n.map(l=>o.place(l))),a=i.size===1?[...i][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};function vt(r,t,e){let{title:s,headline:n,chart:o,rows:i,remarks:a}=e,l=i.length>0||n!=="";return f("section",{class:l?"panel":"","aria-label":s},l&&f("div","",f("b","",`${s} `),f("span","muted",n)),o.length>0&&f("div","chart",...o.map(c=>kn(r,t,c))),i.length>0&&f("div","scrolls",yn(r,e)),...a.map(c=>f("div","hint",...T(c))))}function Se(r,t,e){let s=()=>{r.goTo(t),e?.()};return B(t.label,t.code||t.file,s,"link")}function kn(r,t,{height:e,tone:s,label:n,start_ns:o,end_ns:i}){let a=()=>r.range?.[0]===o&&r.range[1]===i,l=`height:${100*e}%;background:${r.profile.data.tones[s]}`,c=f("span",{role:"img","aria-label":n,onclick:()=>r.selectRange(a()?void 0:[o,i]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},f("i",{style:l}));return r.listeners.add(()=>c.classList.toggle("marked",a())),c}function yn(r,{meanings:t,rows:e,isLiteral:s}){let n=e.some(({place:l})=>l),o=e.some(({share:l})=>l!==null),i=Object.entries(t).map(([l,c],h,p)=>f("th",{title:c,class:h<p.length-1?"figure":""},l));o&&i.splice(-1,0,f("th")),n&&i.push(f("th","","line"),f("th"));let a=e.map(({numbers:l,text:c,place:h,share:p})=>{let{tones:d}=r.profile.data,m=p!==null&&N(d,{device:p},1,()=>R(p,1)),w=h?.line?Se(r,h):f("span","link muted",h?.label),g=f("tr",h||!n?"":"muted",...l.map(b=>f("td","figure",b)),o&&f("td","",m),f("td",{title:n?"":c},...s?[c]:T(c)),n&&f("td","",w),n&&f("td","",f("code",{title:h?.code},h?.code))),u=()=>g.classList.toggle("marked",r.isPicked(h??void 0));return r.listeners.add(u),g});return f("table","",f("tr","",...i),...a)}var Ft=class{controls=[];rangeHint="These tables are of the whole profile, not of the range.";constructor(t,e){let s=t.profile.data.deviceTables.map(n=>vt(t,e,n));this.element=f("div","devices",...s)}update(){}};var vn=f("canvas",{width:1,height:1}),Ct=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(f("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=ts(Qe(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n);let o=`var(--colab-primary-surface-color, ${n?"#111":"#fff"})`;t.style.setProperty("--paper",$n(t)??o);for(let i of this.listeners)i()}};function $n(r){for(let t=Ze(r);t;t=Ze(t)){let[e,s,n,o]=Qe(getComputedStyle(t).backgroundColor);if(o===255)return`rgb(${e}, ${s}, ${n})`}}function Ze(r){let{host:t}=r.getRootNode();return r.parentElement??t??r.ownerDocument.defaultView?.frameElement}function Qe(r){let t=vn.getContext("2d",{willReadFrequently:!0});return t.clearRect(0,0,1,1),t.fillStyle=r,t.fillRect(0,0,1,1),[...t.getImageData(0,0,1,1).data]}function Bt(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function ts([r,t,e]){return(.299*r+.587*t+.114*e)/255}function zt(r){return ts(r)>.5?"#111":"#fff"}var jt=20,Sn=.001,Mn=4e3,Ht=class{#t;#e;#s;#n=f("div","boxes");#o=new Map;#i="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=a=>this.#l(a),o={role:"group","aria-label":"Flame graph",tabindex:0},i=()=>s.hide();this.element=f("div",{class:"flame",...o,onkeydown:n,onpointerleave:i},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#o.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:p})=>p[e]&&`${this.#i}/`.startsWith(`${h}/`));let o=[{parent:n,left:0}];for(let{parent:c,left:h}of o)for(let p of t.children(c)){let d=p.total[e]/n.total[e];if(!(d>=Sn)||this.#o.size>=Mn)break;this.#a(p,h,d,s),o.push({parent:p,left:h}),h+=d}let i=!s.total[e],a=f("div","nothing",`Nothing here has any ${e} to draw.`);S(this.#n,...i?[a]:this.#o.values());let l=Math.max(...[...this.#o.keys()].map(({depth:c})=>c));this.#n.style.height=i?"":`${(l+2)*jt}px`}#a(t,e,s,n){let{measure:o,countsOnly:i}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:p,place:d,total:m,sites:w}=t,g=i?"dispatch":m.cost?m.mainCause:"device",u=l.data.tones[p||!t.parent?"step":g],b=a&&!w.some($=>a[$]),k=h==="compile"?`compile ${c}`:this.#e.label(t),x=!d||p?k:`${d.label} ${d.code||c}`,v=`${m.text(o)} \xB7 ${R(m[o],n.total[o])}`,y=f("div",{class:`box ${b?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*jt}px;background:${u};color:${zt(Bt(u))}`,onclick:$=>this.#c(t,$.detail===2),onpointermove:$=>this.#s.show($,f("b","",`${h||p} ${h==="kernel"?k:c}`),h==="kernel"&&k!==c&&c,d&&f("code","",`${d.label} ${d.code}`),`${o} ${v}`,f("span","muted","Double-click to zoom"))},s>.015&&f("span","",`${p&&`${p}: `}${x}  ${m.text(o)}`));this.#o.set(t,y)}#c(t,e){this.#r=t.key,(e||this.#i.startsWith(`${t.key}/`))&&(this.#i=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(X(t)||t.shiftKey)return;let e=[...this.#o.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),o={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in o))return;_(t);let i=o[t.key]??s;this.#c(i,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(i.depth+1)*jt,this.element];this.element.scrollTop=Math.min(Math.max(l,a+jt-c),a)}};var Me=.1,On=["python","compile","dispatch","transfer"];function es({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}var Oe=(r,t)=>r.compile[t]>0&&!r.host[t],Dt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#s=!1;#n=!1;#o=!1;#i=!1;#r;constructor(t,e,s,n,o=!1){let{amounts:i}=this.#r=e,a=0;for(let l of s){for(let m of On)this.parts[m]+=i[m][l];this.parts.host+=i.unsplit[l];let c=e.isRange&&!t.data.isForeign;this.parts[c?"wait":"device"]+=i.waited[l],t.sites.nested[l]?a+=i.host[l]:this.host+=i.host[l];let h=t.kind(l);this.device+=i.device[l],this.calls+=h==="op"?i.count[l]:0,this.count+=i.count[l],this.bytes+=i.bytes[l];let p=n?t.sites.shared[l]:0,d=o&&Oe(t.sites,l);this.#t+=i[d?"compile":"inferred"][l],this.#t+=p*i.waited[l],this.#e+=i.rough[l]+p*i.device[l],this.#s||=i.unseen[l]>0,this.#n||=i.uncounted[l]>0,this.#o||=i.extrapolated[l]>0,this.#i||=h==="kernel"}this.host||=a,this.cost=Object.values(this.parts).reduce((l,c)=>l+c),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],o=t==="count"||t==="bytes",i=o?this.#n:t==="device"&&this.#s;if(!n)return i?"unknown":"";let a={cost:e||this.#t>Me*n,host:e,device:i||this.#e>Me*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#o,bytes:this.#o}[t];return((t==="device"||o&&this.#i)&&s||o&&i?"\u2265":a?"~":"")+(t==="bytes"?I:o||t==="calls"?M:O)(n)}};function ss(r,{amounts:t,isRough:e},s,n){let[o,i,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let d of s){let m=n==="kernel"?t.runs[d]:t.host[d];a+=m,r.kind(d)===n&&(l+=t.events[d],c+=t.roughRuns[d],t.events[d]?r.sites.shortest[d]<0?o=i=NaN:(o=Math.min(o,r.sites.shortest[d]),i=Math.max(i,r.sites.longest[d])):h+=m)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let p=n==="kernel"?c>Me*a:e;return[o,i]=[o+h/l,i+h/l],{min:o,mean:a/l,max:i,events:l,isEstimate:p}}var En="no package",ns="all packages";function os(r){let{strings:t,trees:e}=r.original,o=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!o.length)return;let i=[En,...o,...o.length>1?[ns]:[]],{select:a,element:l}=K("include",i,()=>{r.include(o.filter(c=>[c,ns].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function Ee(r,t){if(!t.length)return r;let{sites:e,strings:s}=r,n=r.trees.unfolded,o=n.steps.library.map(m=>t.includes(s[m])?0:m),i={...n,steps:{...n.steps,library:o}},a=new Int32Array(n.parent.length);n.step.forEach((m,w)=>{let g=!o[m]&&n.steps.place[m]>=0;a[w]=g?n.steps.place[m]:a[n.parent[w]]??-1});let l=Int32Array.from(n.ofSite,(m,w)=>a[m]>=0?a[m]:e.place[w]),c=m=>r.kinds[e.kind[m]]==="kernel",h=m=>c(m)&&e.launcher[m]>=0?e.launcher[m]:m,p=new Set(e.kernel.filter((m,w)=>l[m]!==l[w])),d=n.steps.place.filter((m,w)=>o[w]!==n.steps.library[w]);return{...r,sites:{...e,place:l,kernelPlace:l.map((m,w)=>l[e.kernel[w]]),callPlace:l.map((m,w)=>l[h(w)]),inferred:Float64Array.from(e.inferred,(m,w)=>l[w]!==e.place[w]&&Oe(e,w)?e.compile[w]:m),shared:Float64Array.from(e.shared,(m,w)=>p.has(e.kernel[w])?1:m)},trees:{folded:An(i),unfolded:i},source:Tn(r,new Set(d))}}function An(r){let{name:t,library:e,place:s}=r.steps,n=P([...t.keys()],a=>`${e[a]} ${t[a]}`),o=new Int32Array(r.parent.length),i=new Int32Array(r.parent.length);return r.step.forEach((a,l)=>{let c=r.step[r.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];o[l]=i[r.parent[l]]??-1,i[l]=h||e[a]&&e[c]?o[l]:l}),{...r,parent:o,step:r.step.map(a=>e[a]&&n.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(r.ofSite,a=>i[a]??-1),steps:{...r.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function Tn({source:r,places:t},e){let s=P([...e],a=>t[a].file),n=r.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),o=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},i=[...s].map(([a,l])=>({file:a,rows:l.map(o).sort((c,h)=>c.line-h.line)}));return[...n,...i]}function $t({rows:r,outside:t},e){let s=[];for(let{name:n,parent:o,isMember:i}of r){let a=s[i?r[o].parent:o];s.push(a?`${a}/${e[n]}`:e[n]||t)}return s}function is({layers:r,strings:t},e){let s=e&&r?.rows[$t(r,t).indexOf(e)];if(!s)return new Set;let n=new Set(s.scopes);r.parent.forEach((a,l)=>n.has(a)&&n.add(l));let{site:o,scope:i}=r.pieces;return new Set(o.filter((a,l)=>n.has(i[l])))}function rs(r,t){let e=r.split("/");return t.split("/").every((s,n)=>{let[,o,i]=/^(.*?)\d+…\d+(\D*)$/.exec(s)??[],[,a,l]=/^(.*?)\d+(\D*)$/.exec(e[n]??"")??[];return e[n]===s||o!==void 0&&o===a&&i===l})}function as({profile:r,totals:t,matches:e},s){let{parent:n,pieces:o,flops:i,measure:a}=s,{sites:l,data:c}=r,h=Array.from({length:n.length+1},()=>Ae(s,[])),p=m=>h[m<0?n.length:m];o.site.forEach((m,w)=>{let g=p(o.scope[w]),u=v=>t.amounts[v][m]/(l[v][m]||1),[b,k]=[o.device[w]*u("device"),o.host[w]*u("host")];g.device[o.phase[w]]+=b,g.rough+=o.rough[w]*u("device"),g.host+=k,g.isUnseen||=t.amounts.unseen[m]>0||!c.hasKernels,g.isMatched||=!!e?.[m];let x=l.place[m];g.byPlace.set(x,(g.byPlace.get(x)??0)+(a==="host"?k:b))});let d=s.phases.length+1;i?.forEach((m,w)=>h[Math.floor(w/d)].flops[w%d]=m);for(let m=n.length;m--;)ls(p(n[m]),h[m]);return h}function Ae({phases:r},t){let e=()=>Array(r.length+1).fill(0),s={isUnseen:!1,isMatched:!1},n={device:e(),flops:e(),rough:0,host:0,byPlace:new Map,...s};for(let o of t)ls(n,o);return n}function ls(r,t){t.device.forEach((e,s)=>r.device[s]+=e),t.flops.forEach((e,s)=>r.flops[s]+=e),r.rough+=t.rough,r.host+=t.host,r.isUnseen||=t.isUnseen,r.isMatched||=t.isMatched;for(let[e,s]of t.byPlace)r.byPlace.set(e,(r.byPlace.get(e)??0)+s)}function A(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}var Kt=.01,Ln=2e4,Rn=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],Nn=["host","python","compile","dispatch","transfer"],Pn=["device","rough","runs","roughRuns"],cs=new WeakMap;function hs(r,t,e){let{sites:s,data:n}=r,{amounts:o,doubtful:i}=ds(r,t,e),{count:a}=o;In(r,o);for(let h of[o.device,o.rough,o.compile]){let p=h.slice();h.forEach((d,m)=>h[m]=p[s.kernel[m]]*s.part[m])}s.compile.forEach((h,p)=>{let d=s.part[p]<1&&o.compile[p]<(1-Kt)*h,m=h&&s.inferred[p]*o.compile[p]/h;o.inferred[p]+=d?o.compile[p]:m});let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Cn(h,t,e)>Kt*(e-t));for(let h=0;h<r.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,n.isForeign&&(o.waited[h]+=o.device[h]);let p=r.kind(h)==="op"&&a[h]>0;o.unseen[h]=+(p&&(l||s.unseen[h]>0))}let c=i>Kt*(e-t);return{amounts:o,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function ds(r,t,e){let{bars:s,ends:n,data:o}=r,i=Rn.map(y=>[y,new Float64Array(r.siteCount)]),a=Object.fromEntries(i),{python:l,compile:c,dispatch:h,transfer:p,waited:d,host:m,device:w,count:g}=a,u={python:l,compile:c,dispatch:h,transfer:p,sync:p,wait:d},b=Object.keys(o.tones).map(y=>u[y]),[k,x]=["event","wait"].map(y=>o.roles.indexOf(y)),v=0;for(let[y,$]of r.rows.entries()){let{band:E,depth:W,from:C,to:j}=$;if(E.kind==="steps"||E.kind==="running")continue;let H=o.timeline.hosts[E.host]?.weight??1,ct=A(s.start,e-.5,C,j);for(let L=A(n,t-.5,C,j);L<ct;L++){let[U,q]=[s.site[L],s.length[L]],[et,D]=[Math.max(s.start[L],t),Math.min(n[L],e)];if(U<0||q&&et===D)continue;let Y=q?(D-et)/q:1,ht=q-s.shared[L],Ye=r.kind(U),an=s.role[L]===k;if(Ye==="kernel"){let Rt=(ht-s.overlap[L])*Y,kt=Y<1?Fn(r,$,L,et,D):Rt;w[U]+=(kt??Rt)*H,kt===void 0&&(a.rough[U]+=Rt*H);let pt=(s.merged[L]?ht:q)*Y*H;a.runs[U]+=pt,s.merged[L]&&(a.roughRuns[U]+=pt)}else{let kt=Y<1&&ht>0&&ht<q?_n(r,y,L,et,D):ht*Y,pt=(kt??ht*Y)*H;kt===void 0&&(v+=Math.min(ht,s.shared[L],D-et,q-(D-et))),s.role[L]===x&&!W&&["op","transfer"].includes(Ye)||(m[U]+=pt);let qe=b[s.tone[L]];!o.isForeign&&qe&&E.track===0&&(qe[U]+=pt),o.isForeign&&E.kind!=="spans"&&((E.kind==="kernels"?d:a.unsplit)[U]+=pt)}an&&(g[U]+=(s.merged[L]?s.count[L]*Y:1)*H,a.events[U]+=s.count[L]*Y*H,a.bytes[U]+=Math.max(s.value[L],0)*(s.merged[L]?Y:1)*H)}}return{amounts:a,doubtful:v}}function In(r,t){let{sites:e,siteCount:s,data:n}=r,o=cs.get(r)??ds(r,-1,n.timeline.end+1).amounts;cs.set(r,o);let i=new Float64Array(s);e.device.forEach((a,l)=>i[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(o.host[a]>e.host[a])for(let c of Nn)t[c][a]*=e.host[a]/o.host[a];if(!(o.device[a]>i[a]))continue;let l=i[a]/o.device[a];for(let c of Pn)t[c][a]*=l;l<1-Kt&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function _n({bars:r,ends:t,rows:e},s,n,o,i){let a=e.at(s+1);if(r.merged[n]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=i-o,c=A(r.start,i-.5,a.from,a.to);for(let h=A(t,o,a.from,a.to);h<c;h++){if(r.merged[h])return;r.start[h]<r.start[n]||(l-=Math.min(t[h],i)-Math.max(r.start[h],o))}return l}function Fn(r,t,e,s,n){let{bars:o,ends:i,sites:a,data:l}=r,c=Object.keys(l.tones).indexOf("collective"),h=u=>a.holds[o.site[u]]?2:+(o.tone[u]===c),p=[];if(t.band.process<0)return 0;for(let{band:u,from:b,to:k}of r.rows){if(u.process!==t.band.process)continue;let x=A(o.start,n-.5,b,k);for(let v=A(i,s,b,k);v<x;v++)if(r.kind(o.site[v])==="kernel"){if(o.merged[v]||p.length>2*Ln)return;p.push([Math.max(o.start[v],s),h(v),1]),p.push([Math.min(i[v],n),h(v),-1])}}let[d,m]=[h(e),[0,0,0]],[w,g]=[0,s];for(let[u,b,k]of p.sort((x,v)=>x[0]-v[0]))m.findIndex(x=>x>0)===d&&(w+=(u-g)/m[d]),m[b]+=k,g=u;return w}function Cn(r,t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}async function St(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),o=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(i,a)=>a?.$?a.$==="float"?Bn(o,a):zn(o,a):a)}function ps(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function Bn(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let o=0;o<e;o++)s[8*o+n]=r[t+n*e+o];return new Float64Array(s.buffer)}function zn(r,{$:t,at:e,length:s,width:n,base:o}){if(t==="plain"&&o===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(o)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(o);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let p=0;p<s;p++)a[p]+=r[h+p]*c}if(t==="steps")for(let l=0,c=o;l<s;l++){let h=r[e+l]&1&&n;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var ut=["phase","scope","program","shape"],ms=["file","line","name",...ut],Mt=class{selection={};detail="";listeners=new Set;#t;#e;#s=[];constructor(t,e){this.original=t,this.profile=new mt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?hs(e,...t):es(e)}get matches(){let{profile:t,selection:e}=this;if(!ms.every(s=>e[s]===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(l=>this.isPicked(l)),o=new Uint8Array(s.parent.length);s.parent.forEach((l,c)=>{o[c]=+(n[s.steps.place[s.step[c]]]||o[l]>0)});let i=is(t.data,e.name),a=ut.filter(l=>e[l]!==void 0);this.#e=Uint8Array.from(s.ofSite,(l,c)=>{let p=[...[void 0,t.text("name",c),t.text("op",c)],t.label(c)].includes(e.name)||i.has(c),d=a.every(m=>t.text(m,c)===e[m]);return+((!this.hasLine||o[l]>0)&&p&&d)})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0,s=!1){return new Dt(this.profile,this.totals,t,e,s)}pick(t,e){this.select(this.#n(t),e)}goTo(t){this.pick({place:t}),this.#o({source:!0})}toggle(t,e){this.pick(fs(this.selection,this.#n(t))?t:{},e)}#n({place:t,...e}){let{start_ns:s,end_ns:n}=this.selection;return{start_ns:s,end_ns:n,file:t?.file,line:t?.line,...e}}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],o=n>s?[s,n]:[];this.select({...this.selection,start_ns:o[0],end_ns:o[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,o=fs(s,t);if(!n&&!o)return;let i=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(i),e!==this.kernel&&this.kernel?.publish(this.selection),this.#o({range:n,pick:o,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#s=t,this.profile=new mt(Ee(this.original,t)),this.#o({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#o({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#o({});try{this.original=await St(await this.kernel.fetchAll()),this.profile=new mt(Ee(this.original,this.#s)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#o({data:this.detail==="done"})}}#o(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function fs(r,t){return ms.some(e=>r[e]!==t[e])}var jn="In Python, this selection is the `.selection` of the widget or the profile, such as `nbprof.last().selection`.";function Te(r){let t=f("span","chips"),e=(s,n)=>{let o=()=>r.select({...r.selection,...n});return B(f("span","",s),"Clear this (Esc)",o,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:o,selection:i}=r,[a,l]=n??[0,0],c=[i.file?.split(/[\\/]/).at(-1)??"line",i.line],h=`${O(l-a)} from ${J(a,(l-a)/100)}`;S(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),o&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),i.name!==void 0&&e(i.name,{name:void 0}),...ut.filter(p=>i[p]!==void 0).map(p=>e(i[p]||`no ${p}`,{[p]:void 0})))}),t}function us(r,t,e){let s=f("div",{class:"left-out",role:"status"}),n="",o=()=>{let l=`${r.detail} ${r.kernel?.isLinked}`;l!==n&&S(s,...Hn(r,e)),n=l};r.listeners.add(o),o();let i=f("div",{hidden:!0},...T(jn));r.listeners.add(()=>{i.hidden=!r.kernel?.isLinked||!Object.keys(r.selection).length});let a=t?r.profile.data.notes:[];return f("footer","",i,...a.map(l=>f("div","",...T(l))),s)}function Hn(r,t){let{leftOut:e}=r.profile.data;if(!e.length)return[];let s=`This shows less than was recorded: ${e.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[s,"The rest will come when the kernel is free."]:r.detail==="done"||t?[s]:r.kernel?!r.detail&&r.kernel.isLinked?[s,B("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[s,...T('For all of it, run the cell again or use `p.save("report.html")`.')]:[s,...T('This output cannot reach the kernel. For all of it, use `nbprof.widgets.Report(p)` or `p.save("report.html")`.')]}function gs(r){let t=window.frameElement;globalThis.google?.colab?.output?Dn(r):t&&Kn()&&Wn(t)}function Dn(r){r.classList.add("nbprof-host"),new ResizeObserver(()=>{let e=[...document.querySelectorAll(".nbprof-host")].reduce((s,n)=>s+n.clientHeight,1e3);globalThis.google?.colab?.output?.setIframeHeight(-1,!0,{interactive:!0,maxHeight:e})}).observe(r)}function Kn(){return!document.styleSheets.length&&!!document.querySelector("body > [data-nbprof]:only-child")}function Wn(r){let{body:t,documentElement:e}=document,s=()=>{let{color:o,colorScheme:i,fontFamily:a}=getComputedStyle(r);Object.assign(e.style,{color:o,colorScheme:i,fontFamily:a})};t.style.margin="0",r.style.transition="color 1ms",r.addEventListener("transitionend",s),r.addEventListener("transitioncancel",s),s();let n=t.children[0];new ResizeObserver(()=>{let{height:o}=n.getBoundingClientRect();o&&(r.style.height=`${Math.ceil(o)}px`)}).observe(n)}function ws({title:r,counts:t}){return f("header","",f("b","wall",r),f("span","muted",t.join(" \xB7 ")))}function bs({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:o,time:i})=>[o,i])),n=t.map(({name:o,time:i,meaning:a})=>f("span",{title:a,class:i?"":"muted"},rt(e[o]),`${o} ${O(i)} `,i>0&&f("span","muted",R(i,r))));return f("section","split",N(e,s,r),f("div","legend",...n))}function xs(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data,n=-1,o=a=>{n=a,i.forEach((l,c)=>{let h=r.isPicked(t[c].places[0]);l.classList.toggle("marked",n<0?h:c===n)})},i=t.map((a,l)=>Un(r,a,l+1,()=>n===l,c=>o(c?l:-1)));return r.listeners.add(({pick:a})=>a&&o(-1)),f("section",{class:"findings","aria-label":"Findings"},...i,e&&f("p","muted",...T(e)),s&&f("p",`verdict ${s.isHealthy?"healthy":""}`,f("b","",`${s.title} `),...T(s.text)))}function Un(r,{title:t,cause:e,fix:s,manual:n,worth:o,isWaste:i,places:a},l,c,h){let[p,...d]=a,m=f("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),w=u=>{if(u.target.matches(".link"))return;let b=m.open&&c();m.open&&!b&&u.preventDefault(),r.pick(b?{}:{place:p}),h(!b)},g=u=>Se(r,u,()=>h(!0));return S(m,f("summary",{onclick:w},f("span","title",`${l}. `,...T(t)),f("span","worth",o),g(p)),f("div","explanation",p.code&&f("div","",f("code","",p.code)),e&&f("div","",...T(e)),s&&f("div","",f("b","","Fix: "),...T(s)),d.length>0&&f("div","muted","See also",...d.map(g)),n&&Gn(n)))}function Gn({address:r,text:t,example:e}){let s=f("div",{class:"manual",hidden:!0},f("div","",...T(t)),e&&f("pre","",e));return f("div","",f("button",{class:"manual-link",onclick:()=>s.toggleAttribute("hidden")},r),s)}var ys=42,Xn=4;function vs(r,t,{inputs:e,consumers:s},n){let o=f("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),i=a=>{let[l,c]=[e,s].map(({shown:p,count:d})=>{let m=d>a+1?p.slice(0,a):p,w=m.map(b=>Vn(r,b,n)),g=`${M(d-m.length)} more`,u=()=>{i(1/0),t.focus({preventScroll:!0})};return m.length<p.length?w.push(B(g,"Show them",u,"node rest")):m.length<d&&w.push(f("span","node rest",g)),w}),h=ys*Math.max(l.length,c.length,1);S(o,f("div",{class:"side",role:"group","aria-label":"Inputs"},...l),ks(l.length,h,!0),f("div","side",t),ks(c.length,h,!1),f("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return i(Xn),o}function Vn({profile:r},{kernel:t,label:e,value:s},n){let[o]=r.kernels.parts(t),i=o===void 0?void 0:r.place(o),a=[s,i?.label].filter(Boolean).join(" \xB7 "),l=[f("span","",e),f("span","muted",a)];if(o===void 0)return f("span",{class:"node",title:e},...l);let c=[e,r.text("name",o),i?.code].filter(Boolean).join(`
`);return f("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function ks(r,t,e){let s=Array.from({length:r},(o,i)=>{let a=t/2+(i-(r-1)/2)*ys,[l,c]=e?[a,t/2]:[t/2,a];return`M0 ${l}C14 ${l} 8 ${c} 22 ${c}h6m-4 -3l4 3l-4 3`}),n={height:`${t}`,"aria-hidden":"true"};return ot("svg",n,ot("path",{d:s.join("")}))}var Le=8,Wt=class{element=f("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#s=f("pre",{tabindex:0});#n=f("details","",f("summary","","HLO"),this.#s);#o=f("div","nothing");#i=[];constructor(t,e){this.#t=t,this.#e=e;let s=()=>S(this.#o,...T(this.#r()));t.listeners.add(s),s()}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),o=[t,s,e.totals,e.selection.file,e.selection.line];if(o.every((g,u)=>g===this.#i[u]))return;if(this.#i=o,this.element.hidden=!n.length,!n.length)return void S(this.element);let i=this.element.matches(":focus-within"),[a,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(a),s.text("name",a)],p=[f("span","",c),f("span","muted",h)],d=f("span",{class:"node centre",tabindex:-1,title:c},...p),m=e.sum(n,!1).device;this.#s.textContent=l?.hlo??"",S(this.element,this.#a(n,l),this.#c(t,n),l&&vs(e,d,l,this.#e),l&&this.#h(t,l.ops,l.allOps,m),l?this.#n:this.#o),i&&d.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps||[l.inputs,l.consumers].some(({shown:g,count:u})=>g.length<u))&&e.askForDetail()}#r(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#a(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),o=["name","program","scope","phase"],i=n.text("count"),a=[n.device>0&&n.text("device"),i&&(i==="unknown"?"runs not counted":`${i} ${/^\D?1$/.test(i)?"run":"runs"}`),e&&e.flops>0&&`${it(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${I(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return f("div","heading",f("b","",s.label(t[0])),f("span","muted",l(o.map(c=>s.text(c,t[0])))),f("div","",l(a)))}#c(t,e){let{profile:s}=this.#t,n=[...P(e,a=>s.place(a))].map(([a,l])=>({place:a,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:a,share:l})=>a&&l>0).sort((a,l)=>l.share-a.share);if(n.length<2)return;let o=n.slice(0,Le).map(({place:a,share:l})=>f("span","",this.#l(t,a),`~${R(l,1)}`)),i=n.length>Le&&`and ${n.length-Le} more`;return f("div","sharers",f("span","muted","Shared by"),...o,i)}#l(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&B(e.label,e.code,()=>this.#e(t,e),s)}#h(t,e,s,n){let{tones:o}=this.#t.profile.data,i=(g,u)=>Number.isNaN(g)?"unknown":g?u(g):"",a=g=>R(g,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:g})=>i(g*n,u=>`~${O(u)}`)],n>0&&s>1&&["","optional","",g=>N(o,{device:g.share},1,a)],["FLOPs/run","figure","In one run",g=>i(g.flops,u=>it(u,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",g=>i(g.bytes,I)],[s>1?`${M(s)} ops`:"op","code","",({op:g,does:u})=>[g,u&&f("span","muted",`  ${u}`)]],["shape","code shape","",({shape:g})=>f("span",{title:g},g)],["line","code last","",({place:g})=>[this.#l(t,g),g?.code]]].filter(g=>g!==!1),p=h.map(([g,u,b])=>f("th",{class:u,title:b},g)),d=e.map(g=>f("tr","",...h.map(([,u,,b])=>f("td",u,...[b(g)].flat())))),m=s>e.length&&`These are the costliest of its ${M(s)} ops.`,w=f("table","",f("thead","",f("tr","",...p)),f("tbody","",...d));return f("div","",f("div",{class:"ops",tabindex:0},w),m&&f("div","hint",m))}};var Re=6,st=class{#t;#e;#s;#n;#o=-1;#i=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#s=new Wt(t,(s,n)=>this.#p(s,n,this)),this.element=this.#s.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:o,matches:i}=s;if(t.pick||this.#r&&!i){let a=p=>o.name===void 0?!e&&s.isPicked(n.place(p)):i?.[p]&&n.text("name",p)===o.name,l=this.#l(n.sitesWhere(a)),c=([p])=>n.kernels.kernelOf(p)===this.#o,h=o.name!==void 0&&l.find(c)||l[0]||[];this.#d(h.find(p=>s.isPicked(n.place(p)))??h.at(0))}this.#r=!!i,this.#s.show(this.#o)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(a=>s.hasGraph(a)))return{mark:()=>f("span","leaf")};let n=this.#h(t),o=()=>{this.#d(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},i=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:o,mark:()=>f("span",{class:"twisty",title:i})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,o=this.#l(e),i=([m])=>n.kernels.kernelOf(m)===this.#o,a=(m,w)=>this.#i||o.length<=Re+1||w<Re||i(m),l=o.filter(a).map(m=>({style:`kernel-row ${i(m)?"shown":""}`,cells:()=>s(m,this.#c(m)),choose:()=>this.#p(n.kernels.kernelOf(m[0]),t,this.#e)})),c=o.filter((m,w)=>!a(m,w)),h=()=>{this.#i=!0,this.#e.update({})},p=f("span","link",Z(c.length,"smaller kernel")),d={style:"kernel-row",cells:()=>s(c.flat(),[p]),choose:h};return c.length?[...l,d]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#o!==this.#a){let n=({style:i},a)=>a<=s+Re&&i?.includes("kernel-row"),o=!e[s-1]?.style?.includes("kernel-row");t.reveal(o?e.findLastIndex(n):s,!1)}this.#a=this.#o}#c(t){let{profile:e}=this.#t,[s]=t,o=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),i=e.text("phase",s),a=[e.text("name",s),e.text("scope",s)];return[e.label(s),i&&i!=="forward"&&f("span","tag",i),o&&f("span",{class:"tag",title:"Other lines have ops in it"},"shared"),f("span","muted",`  ${a.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(o=>s.hasGraph(o));return[...P(n,o=>s.kernelOf(o)).values()].map(o=>({sites:o,time:e.sum(o).device})).sort((o,i)=>i.time-o.time||s.rank(o.sites[0])-s.rank(i.sites[0])).map(({sites:o})=>o)}#h(t){return t?.file===this.#n?.file&&t?.line===this.#n?.line}#d(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#i&&=this.#h(s),this.#n=s,this.#o=t===void 0?-1:e.kernels.kernelOf(t)}#p(t,e,s){let{profile:n}=this.#t,o=n.kernels.parts(t),[i]=o,a=e??n.place(i),l=h=>n.place(h)?.file===a?.file&&n.place(h)?.line===a?.line,c=o.some(l)?n.text("name",i):void 0;this.#o=t,this.#t.pick({place:a,name:c},s),this.#e.update({pick:!0,origin:s})}};var Yn=4,qn="(outside your code)",Jn=[{title:"work",style:"number strong",meaning:"Over the whole profile, with sleeps and I/O. It is not part of the wall time."},{title:"idle",style:"number",meaning:"Blocked on a queue, a lock or another thread. ~ is estimated."},{title:"",style:"bar"},{title:"total",style:"number optional",meaning:"With the work of all that the line called"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"thread and line",style:"code"}],Ut=class{#t;#e=new F("Threads","treegrid");#s=new G(()=>this.update({}));controls=[];rangeHint="Threads are summed over the whole profile, not the range.";element=this.#e.element;constructor(t){this.#t=t}update(t){let e=this.#t,{places:s,threads:n}=e.profile.data;if(!n)return;n.isPartial&&e.askForDetail();let o=n.waits.filter(({place:p})=>e.isPicked(s[p])),i=new Set(o.flatMap(({targets:p})=>p.map(({place:d})=>d))),a=({place:p})=>p>=0&&(i.has(p)||e.isPicked(s[p])),l=Math.max(...n.threads.map(({work:p,idle:d})=>p+d)),c=t.pick&&t.origin!==this,h=n.threads.flatMap((p,d)=>{c&&p.lines.some(a)&&this.#s.open(p.name);let m=this.#s.row(p.name,0,!0,d<Yn),w=m.open?p.lines:[];return[this.#n(p,m,l),...w.map(g=>({...this.#o(g,l),marked:a(g)}))]});h.push(...this.#i(n.waits)),this.#e.show(Jn,h,"No other thread worked."),c&&this.#e.reveal(h.findIndex(({marked:p})=>p))}#n({name:t,work:e,idle:s,isEstimate:n,lines:o},i,a){let l={};for(let[h,p]of o.flatMap(d=>Object.entries(d.parts)))l[h]=(l[h]??0)+p;let c=z(o.map(h=>h.calls));return{style:"file",...i,choose:i.toggle,cells:()=>[dt(e,n),dt(s,!0),this.#r(l,s,a),"",c>0&&M(c),[V(i),f("b",{title:t},t)]]}}#o(t,e){let s=this.#t,{places:n,strings:o}=s.profile.data,[i,a]=[n[t.place],o[t.function]],l=z(Object.values(t.parts));return{depth:1,choose:i&&(()=>s.toggle({place:i},this)),cells:()=>[dt(l,t.isEstimate),dt(t.idle,!0),this.#r(t.parts,t.idle,e),f("span",t.total>1.01*l?"":"muted",dt(t.total,t.isEstimate)),t.calls>0&&M(t.calls),[f("span","leaf"),...Ne(i),a&&f("span","muted",`  ${a}`)]]}}#i(t){let e=this.#t,{places:s}=e.profile.data,n=(a,l,c,h)=>({depth:a,style:a?"":"file",marked:e.isPicked(h),choose:h&&(()=>e.toggle({place:h},this)),cells:()=>["",dt(l,!0),"","","",[f("span","leaf"),...c]]}),o=t.flatMap(({place:a,time:l,targets:c})=>[n(1,l,Ne(s[a]),s[a]),...c.map(h=>n(2,h.time,Ss(h,s),s[h.place]))]),i=z(t.map(a=>a.time));return o.length?[n(0,i,[f("b","","Waits of the profiled thread")]),...o]:[]}#r(t,e,s){let{tones:n}=this.#t.profile.data;return N({...n,idle:"var(--rule)"},{...t,idle:e},s)}};function $s(r,t){let{places:e,threads:s}=r.profile.data;return(s?.waits.find(o=>o.place===t)?.targets??[]).map(o=>{let i=e[o.place];return{marked:r.isPicked(i),choose:i&&(()=>r.toggle({place:i})),cells:()=>["","","",f("span","muted",dt(o.time,!0)),"","","",Ss(o,e)]}})}function Ss({text:r,place:t},e){if(!e[t])return[f("span","muted",`  \u2514 ${r}`)];let s=f("span",{class:"muted",title:r},`  ${r}`);return[f("span","muted","  \u2514 waits for "),...Ne(e[t]),s]}function Ne(r){return r?[f("span","muted",`${r.label} `),f("span",{title:r.code},r.code)]:[f("span","muted",qn)]}function dt(r,t){return r>0&&(t?"~":"")+O(r)}var Zn=15,Qn=.01,Gt=class{#t;#e=new F("Source");#s=K("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;#o=0;#i;controls=[this.#s.element];constructor(t){this.#t=t,this.#i=new st(t,this),this.element=f("div","",this.#e.element,this.#i.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#i.follow(t);let n=this.#a(),o=n.flatMap(({lines:k})=>k),i=({own:k})=>Math.max(k.cost,s?k.device:0),a=o.filter(({total:k})=>!k.isEmpty);a.sort((k,x)=>i(x)-i(k));let l=a.length?i(a[0]):0,{select:c}=this.#s;o.length+n.length>Zn&&n.length>this.#o&&c.value==="all lines"&&(c.value="costly lines"),this.#o=n.length;let p=c.value==="lines by cost",d=s?[]:e.profile.data.findings.map(({places:k})=>k[0]),m=k=>c.value==="all lines"||Math.max(k.total.cost,i(k))>=Qn*e.totals.time||k===a[0]&&i(k)>0||d.some(({file:x,line:v})=>x===k.file&&v===k.row.line)||this.#r(k),w=n.map(({file:k,lines:x})=>({file:k,lines:Pe(x,m)})).filter(({lines:k})=>k.length),g=new Map,u=k=>{let x=this.#c(k,l,p);g.set(k,x);let v=s?[]:k.row.beneath.map($=>so($,k)),y=s?[]:$s(e,k.row.place);return[x,...this.#l(k,l),...v,...y]},b=p?a.flatMap(u):w.flatMap(({file:k,lines:x})=>[Ie(k),...x.flatMap((v,y)=>{let $=y>0&&v.row.line>x[y-1].row.line+1;return u(v).map((E,W)=>$&&!W?eo(E,"skips"):E)})]);if(this.#e.show(to(s,p),b,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let k=[...a,...o].find(v=>g.get(v)?.marked)??a[0],x=g.get(k);x&&(x.marked||!t.pick)&&this.#e.reveal(b.indexOf(x))}this.#i.reveal(this.#e,b),this.#n=!1}#r({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(o=>n.matches?.[o])}#a(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),o=e.sitesWhere(()=>!0),i=P(o,c=>e.sites.place[c]),a=o.flatMap(c=>{let h=[...n[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(h)].map(p=>({place:p,site:c}))}),l=P(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(p=>{let[d,m]=p.place<0?[]:[i.get(p.place),l.get(p.place)],w=t.sum(m?.map(({site:g})=>g)??[]);return{file:c,row:p,sites:d??[],own:t.sum(d??[]),total:w}})}))}#c(t,e,s){let{file:n,row:o,own:i,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:p}=l.profile.data,d=h[o.place],m=c.isRange&&i.device>i.cost?{device:i.device}:i.parts,w=()=>o.tokens.map(([b,k])=>b?f("span",b,k):k),{mark:g,...u}=this.#i.opener({file:n,line:o.line},t.sites);return{...u,style:a.isEmpty?"idle":i.cost>=c.time/10?"hot":"",marked:this.#r(t),choose:()=>l.toggle({place:{file:n,line:o.line}},this),cells:()=>[i.text("cost"),i.cost>=c.time/200&&R(i.cost,c.time),!i.isEmpty&&N(p,m,e),f("span",a.cost>1.01*i.cost?"":"muted",a.text("cost")),i.text("device"),i.text("calls"),s?d?.label:`${o.line||""}`,[g(),f("span",{title:d?.code},...w())]]}}#l({file:t,row:e,sites:s},n){let o=this.#t,{isRange:i,time:a}=o.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#i.rows({file:t,line:e.line},s,(c,h)=>{let p=o.sum(c),d=i?{device:p.device}:p.parts,m=p.cost>=a/200&&R(p.cost,a),w=N(o.profile.data.tones,d,n);return[p.text("cost"),m,w,"",p.text("device"),"","",[l,...h]]})}};function Pe(r,t){let e=[],s=0;for(let n of r.toReversed()){let o=n.row.tokens.map(([,l])=>l).join(""),i=o.search(/\S/);(i>=0&&i<s&&/^\s*\w/.test(o)||t(n))&&(e.push(n),s=i)}return e.reverse()}function to(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function eo(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function Ie(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[f("b","",r.slice(t)),f("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function so({depth:r,name:t,where:e,total:s},n){let o=n.own.text("cost").startsWith("~")?"~":"",i=[`${"  ".repeat(r+2)}\u2514 ${t}`,f("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",o+O(s),"","","",i]}}var no=15,oo=.01,io=.005,gt="time bound",ro={FLOPs:"device",moved:"dispatch",memory:"transfer"},Yt=class{#t;#e=new F("Source");#s=K("show",["all lines","costly lines","lines by share"],()=>this.update({data:!0}));#n;#o=!0;controls=[this.#s.element];constructor(t){this.#t=t,this.#n=new st(t,this),this.element=f("div","",this.#e.element,this.#n.element)}update(t){let{profile:e}=this.#t,{lines:s,meanings:n}=Jt(e);this.#n.follow(t);let o=new Map(s.map(x=>[x.place,x])),i=e.data.source.map(({file:x,rows:v})=>({file:x,lines:v.map(y=>({file:x,row:y,work:y.place<0?void 0:o.get(y.place)}))})),a=i.flatMap(({lines:x})=>x),l=a.filter(({work:x})=>x).sort((x,v)=>Xt(v)-Xt(x)),{select:c}=this.#s;this.#o&&a.length+i.length>no&&(c.value="costly lines");let h=c.value==="lines by share",p=P(e.sitesWhere(()=>!0),x=>e.sites.place[x]),d=({row:x})=>x.place>=0&&p.get(x.place)||[],m=x=>c.value==="all lines"||Xt(x)>=oo||this.#i(x,d(x)),w=Ms(e),g=gt in n,u=x=>[this.#r(x,d(x),Xt(l[0]??x),h),...this.#n.rows(Vt(x),d(x),(v,y)=>[...ao(w,e,v),...g?[""]:[],"","","","",y])],b=h?l.flatMap(u):i.flatMap(({file:x,lines:v})=>{let y=Pe(v,m).flatMap(u),$=Ie(x);return y.length?[{...$,cells:()=>$.cells().slice(1)},...y]:[]}),k=[{title:"FLOPs",style:"number wide",meaning:n.FLOPs},{title:"moved",style:"number optional",meaning:n.moved},{title:"at peak",style:"number",meaning:n["at peak"]},...g?[{title:gt,style:"number wide optional",meaning:n[gt]}]:[],{title:"largest share",style:"largest optional",meaning:n.share},{title:"",style:"bar optional"},{title:"line",style:h?"place":"line"},{title:"",style:"code"}];this.#e.show(k,b,"The program has no lines of yours."),(t.pick&&t.origin!==this||this.#o)&&this.#e.reveal(b.findIndex(x=>x.marked)),this.#n.reveal(this.#e,b),this.#o=!1}#i(t,e){let s=this.#t;return s.hasLine?s.isPicked(Vt(t)):e.some(n=>s.matches?.[n])}#r(t,e,s,n){let[o,{row:i,work:a}]=[this.#t,t],{places:l,tones:c}=o.profile.data,h=l[i.place],{mark:p,...d}=this.#n.opener(Vt(t),e),m=()=>i.tokens.map(([g,u])=>g?f("span",g,u):u),w=({of:g,share:u})=>N({[g]:c[ro[g]]},{[g]:u},s,()=>R(u,1));return{...d,style:a?"":"idle",marked:this.#i(t,e),choose:()=>o.toggle({place:Vt(t)},this),cells:()=>[...a?.amounts??Array(gt in Jt(o.profile).meanings?4:3).fill(""),a&&a.share>=io&&`${R(a.share,1)} of ${a.of}`,a&&w(a),n?h?.label:`${i.line||""}`,[p(),f("span",{title:h?.code},...m())]]}}},qt=class{#t;#e=new F("Kernels");#s=ft("Filter",()=>this.update({}));#n;#o;controls=[this.#s];constructor(t){this.#t=t,this.#n=new st(t,this),this.element=f("div","",this.#e.element,this.#n.element)}update(t){let e=this.#t,{profile:s}=e;this.#n.follow(t,!0);let n=this.#s.value.toLowerCase().split(/\s+/),o=[...Ms(s)].flatMap(([m,w])=>{let g=s.kernels.parts(m);if(!g.length)return[];let[u]=g,b=s.place(u),k=["name","scope","phase"],[x,v,y]=k.map(j=>s.text(j,u)),[$,E]=[s.label(u),b?`${b.label} ${b.code}`:""],W=[$,x,v,y,E].join(" ").toLowerCase(),C={work:w,sites:g,place:b,label:$,name:x,scope:v,phase:y,line:E};return n.every(j=>W.includes(j))?[C]:[]}),{meanings:i}=Jt(s),a=gt in i,l=this.#o;l&&o.sort((m,w)=>(w.work[l]||0)-(m.work[l]||0));let c=o.map(({work:m,sites:w,place:g,label:u,name:b,scope:k,phase:x,line:v})=>({marked:w.some(y=>e.matches?.[y]),choose:()=>e.toggle({name:b,place:g},this),cells:()=>[...Object.values(Os(m)),...a?[m.bound>=1?`\u2265${O(m.bound)}`:""]:[],f("span",{title:`${u} ${b}`},u,b!==u&&f("span","muted",`  ${b}`)),...[k,x,v].map(y=>f("span",{title:y},y))]})),p=[this.#i("flops","FLOPs","number wide",i.FLOPs),this.#i("moved","moved","number","The bytes that it reads and writes in one call"),this.#i("runs","runs","number short optional","In one call, on all devices"),...a?[this.#i("bound",gt,"number wide optional","A lower bound: all its runs in one call take longer")]:[],{title:"name",style:"code described"},{title:"scope",style:"code minor optional"},{title:"phase",style:"code minor optional phase"},{title:"line",style:"code place"}],d=this.#s.value?"Nothing matches the filter.":"The program has none.";this.#e.show(p,c,d),t.pick&&t.origin!==this&&this.#e.reveal(c.findIndex(m=>m.marked))}#i(t,e,s,n){return{title:e,style:s,meaning:n,sort:()=>{this.#o=this.#o===t?void 0:t,this.update({})},sorted:this.#o===t?"descending":void 0}}};function Jt(r){return r.data.inspection}function Xt({work:r}){return r?.share??0}function Vt({file:r,row:t}){return{file:r,line:t.line}}function Ms(r){let{site:t,flops:e,moved:s,runs:n,bound:o}=Jt(r).kernels,i=a=>({flops:e[a],moved:s[a],runs:n[a]<0?NaN:n[a],bound:o[a]});return new Map(Array.from(t,(a,l)=>[a,i(l)]))}function ao(r,t,e){let s={flops:0,moved:0,runs:0,bound:0};for(let a of e){let{flops:l=NaN,moved:c=NaN}=r.get(t.kernels.kernelOf(a))??{};s.flops+=l*t.sites.part[a],s.moved+=c*t.sites.part[a]}let n=e.some(a=>t.kernels.parts(t.kernels.kernelOf(a)).some(l=>t.place(l)!==t.place(a))),{flops:o,moved:i}=Os(s,n?"~":"");return[o,i]}function Os({flops:r,moved:t,runs:e},s=""){let n=(o,i)=>Number.isNaN(o)?"unknown":o?s+i(o):"";return{flops:n(r,o=>it(o,"FLOP")),moved:n(t,I),runs:n(e,M)}}var Es=`.buffers .needs {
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
`;var co=1.14,As=20,Zt=class{at=0;#t;#e=1;#s=ot("path",{class:"picked"});#n=f("div","position");#o=f("div","phases");#i;#r;constructor(t,e,s){this.#r=s,this.#i=f("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=f("div","schedule",this.#i,this.#o)}draw(t,e,s,n=t.positions[t.peak]){this.#t=t;let o=t.positions.length,i=Array.from(t.positions,()=>0),a=t.levels.map(m=>i=i.map((w,g)=>w+m[g]));this.#e=co*Math.max(e,i[t.peak],1);let l=a.map((m,w)=>ot("path",{d:this.#c(m),fill:s[w].colour})),c={viewBox:`0 0 ${o} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;S(this.#i,ot("svg",c,ot("g",{},...l.reverse()),this.#s),f("div",{class:"total",style:h},I(e)),this.#n),this.#i.ariaValueMax=`${t.count}`;let p=f("span",{style:`width:${100*t.turn/o}%`},"forward pass");S(this.#o,...t.turn?[p,f("span","","backward pass")]:[]);let d=Array.from(t.positions,m=>Math.abs(m-n));this.#a(d.indexOf(Math.min(...d)))}focus(){this.#i.focus({preventScroll:!0})}mark(t){this.#s.setAttribute("d",t?this.#c(t):""),this.#i.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#n.style.left=`${100*(this.at+.5)/e.length}%`,this.#i.ariaValueNow=`${e[this.at]+1}`,this.#i.ariaValueText=`op ${M(e[this.at]+1)} of ${M(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#i.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-As,PageDown:As},Home:-1/0,End:1/0}[t.key];s===void 0||X(t)||(_(t),this.move(this.at+s))}};function Ot(r,t,e){let[{places:s,strings:n},{name:o}]=[r.profile.data,r.selection];return r.hasLine?r.isPicked(s[t.place[e]]):!!(o&&rs(n[t.scope[e]],o))}function Et(r,t,e=[...r.first.keys()]){let s=r.positions[t];return e.filter(n=>r.first[n]<=s&&s<=r.last[n]).sort((n,o)=>(r.bytes[o]||0)-(r.bytes[n]||0))}function Qt(r,t){return r.levels.reduce((e,s)=>e+s[t],0)}function at(r,t){return t.reduce((e,s)=>e+(r.bytes[s]||0),0)}function te(r,t,e){return`${e[r.shape[t]]} ${e[r.op[t]]}`}var[Ts,Ls,ho]=[0,1,4],Ns=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],ee=class{#t;#e;#s;#n=0;constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s}get#o(){return this.#t.profile.data}at(t,e,s,n){this.#n=e;let o=Et(t,s),i=n==="nothing"?o.map(l=>this.#l(t,l,0)):this.#i(t,o,n).flatMap(l=>this.#c(t,l,0)),a=Qt(t,s)-at(t,o);if(a>=1){let l=()=>[...this.#d(a),"","","smaller buffers","",""];i.push({cells:l,style:"muted"})}return i}#i(t,e,s){let n=e.filter(a=>t.band[a]===Ts),o=e.filter(a=>t.band[a]!==Ts),i=[{key:"arguments",name:"arguments",buffers:n}];if(s==="line")for(let a of P(o,l=>t.place[l]).values()){let l=this.#o.places[t.place[a[0]]];i.push({key:`line ${l?.file}:${l?.line}`,place:l,buffers:a})}else{let a=o.filter(l=>!this.#a(t,l).length);i.push(...this.#r(t,o,0)),i.push({key:"no layer",name:"(in no layer)",buffers:a})}return Rs(t,i)}#r(t,e,s){let n=e.filter(o=>this.#a(t,o).length>s);return[...P(n,o=>this.#a(t,o)[s]).values()].map(o=>{let[i,...a]=o.map(d=>this.#a(t,d)),l=i.findIndex((d,m)=>a.some(w=>w[m]!==d)),c=i.slice(0,l<0?void 0:l),h=c.slice(s).join("/"),p=c.join("/");return{key:`layer ${p}`,name:h,path:p,buffers:o,parts:c.length}})}#a(t,e){return this.#o.strings[t.scope[e]].split("/").filter(Boolean)}#c(t,{key:e,name:s,path:n,place:o,buffers:i,parts:a=1/0},l){let c=this.#s.row(e,l,!0,l===0&&a<1/0),d={...c,cells:()=>{let g=s??(o?.code||"(no source)"),u=f("span","muted",`  ${Z(i.length,"buffer")}`),b=i.map(k=>this.#o.strings[t.scope[k]]);return[...this.#h(t,i),[V(c),f("span",{title:g},g),u],s?"":po(b),o?.label]},choose:()=>{let{layers:g,strings:u}=this.#o,b=n&&g&&$t(g,u).includes(n);o||b?this.#t.toggle({place:o,name:n},this.#e):c.toggle?.()},marked:i.some(g=>Ot(this.#t,t,g))};if(!c.open)return[d];let m=Rs(t,this.#r(t,i,a)),w=i.filter(g=>this.#a(t,g).length<=a);return[d,...m.flatMap(g=>this.#c(t,g,l+1)),...w.map(g=>this.#l(t,g,l+1))]}#l(t,e,s){let{places:n,strings:o}=this.#o,i=n[t.place[e]];return{cells:()=>{let[c,h]=[o[t.phase[e]],o[t.scope[e]]],p=t.band[e]===ho?"not written yet":c!=="forward"&&c;return[...this.#h(t,[e]),[V({depth:s}),`${te(t,e,o)} `,p&&f("span","tag",p)],f("span",{title:h},h),i&&f("span",{title:i.code},`${t.inferred[e]?"~":""}${i.label}`)]},depth:s,choose:i&&(()=>this.#t.toggle({place:i},this.#e)),marked:Ot(this.#t,t,e)}}#h(t,e){let s=l=>e.filter(c=>t.band[c]===l),n=this.#o.buffers?.bands??[],o=n.map((l,c)=>at(t,s(c))),i=n.map(({colour:l},c)=>{let h=`width:${100*o[c]/(this.#n||1)}%;background:${l}`;return o[c]>0&&f("i",{style:h})});return[...e.some(l=>!Number.isNaN(t.bytes[l]))?this.#d(at(t,e)):["unknown",""],f("div","meter",...i),o[Ls]?I(o[Ls]):""]}#d(t){return[I(t),R(t,this.#n)]}};function Rs(r,t){return t.filter(({buffers:e})=>e.length).sort((e,s)=>at(r,s.buffers)-at(r,e.buffers))}function po(r){let[t,...e]=new Set(r.filter(Boolean));return e.length?`${t} and ${M(e.length)} more`:t}var fo=4,se=class{#t=K("program",[],()=>this.update({}));#e=K("group by",["line","layer","nothing"],()=>this.#m());#s=B("Peak","Go back to the peak",()=>{this.#l.focus(),this.#l.move(this.#p?.peak??0)});rangeHint="A program's buffers are the same in any range.";#n=f("div","needs");#o=f("div","legend");#i=f("div");#r=new F("Buffers","treegrid");#a;#c;#l;#h;constructor(t,e){this.#c=t,this.#h=new ee(t,this,new G(()=>this.#m())),this.#l=new Zt(e,n=>this.#k(n),()=>this.#m()),this.controls=[this.#t.element,this.#e.element,this.#s];let s=[this.#n,this.#l.element,this.#o,this.#r.element];this.element=f("div","buffers",...s,this.#i)}get#d(){return this.#c.profile.data}get#p(){return this.#a?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:o}=this.#t;if(n.length!==s.length){let l=s.map(c=>f("option",{},`${c.name} (${I(c.total)})`));S(n,...l)}o.hidden=s.length<2;let i=t&&e!==this;if(i&&!this.#u(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#u(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#a&&this.#b(s[n.selectedIndex]),this.#x(i);let a=this.#m();i&&this.#r.reveal(a.findIndex(l=>l.marked)),this.#c.askForDetail()}#b(t){let e=t.name===this.#a?.name?this.#p?.positions[this.#l.at]:void 0,{plan:s,total:n,headline:o,remarks:i}=this.#a=t;S(this.#n,o),S(this.#i,...i.map(a=>f("div","hint",...T(a)))),this.#l.element.hidden=this.#o.hidden=this.#r.element.hidden=!s,s&&this.#l.draw(s,n,this.#f,e)}#x(t){let e=this.#p,s=this.#u(e);if(!e||!s.length)return this.#l.mark(void 0);let n=Array.from(e.positions,(o,i)=>at(e,Et(e,i,s)));this.#l.mark(n),t&&!n[this.#l.at]&&this.#l.move(n.indexOf(Math.max(...n)))}#u(t){return t?[...t.place.keys()].filter(e=>Ot(this.#c,t,e)):[]}#m(){let[t,{at:e}]=[this.#p,this.#l];if(!t)return[];this.#s.disabled=e===t.peak;let s=this.#f.map(({name:o},i)=>t.levels[i].some(Boolean)&&f("span","",this.#w(i),`${o} ${I(t.levels[i][e])}`));S(this.#o,f("b","",this.#g(t,e)),...s);let n=this.#h.at(t,this.#a?.total??0,e,this.#e.select.value);return this.#r.show(Ns,n,"Nothing is held here."),n}#k(t){let e=this.#p;if(!e)return[];let s=Et(e,t).slice(0,fo);return[f("b","",this.#g(e,t)),...s.map(n=>{let o=f("span","muted",this.#d.places[e.place[n]]?.label),i=`${I(e.bytes[n])} ${te(e,n,this.#d.strings)} `;return f("span","",this.#w(e.band[n]),i,o)})]}#g(t,e){let s=`op ${M(t.positions[e]+1)} of ${M(t.count)}`;return`${I(Qt(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#w(t){return rt(this.#f[t].colour)}};var Ps=`.compiles .legend {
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
`;var ne=["tracing","lowering","XLA"],[Ce,Be]=["persistent cache","stage unknown"],uo=.02,_e=.2,go=2,oe=class{#t;#e;constructor(t,e){this.#t=t,this.#e=e}get tones(){let{python:t,dispatch:e,compile:s,transfer:n,span:o}=this.#t.profile.data.tones;return{tracing:t,lowering:e,XLA:s,[Ce]:n,[Be]:o}}items(t,e){let s=z(t.map(h=>h.total))+(e?.total??0),n=t.filter(h=>h.isEager&&h.total<uo*s),o=new Set(n.length>1?n:[]),i=z([...o].map(h=>h.total)),a=Math.max(t[0]?.total??0,i,e?.total??0),l=(h,p)=>this.#n(h,a,!p&&h.total>=_e*s),c=t.filter(h=>!o.has(h)).map(l);if(o.size){let h=t.filter(m=>!o.has(m)&&m.total>i).length,p=`${M(o.size)} small compiles of eager ops`,d=()=>this.#s([...o],a,z([...o].map(wo)));c.splice(h,0,Fe("eager",d,p,[...o].map(l),!1))}if(e){let h=`${Z(e.count,"smaller compile")}, not listed here`,p=()=>this.#s([e],a,0);c.push({...Fe("rest",p,h,[],!1),choose:()=>this.#t.askForDetail()})}return c}#s(t,e,s){let n=ne.map((i,a)=>{let l=t.map(c=>c.stages[a]);return l.some(c=>c<0)?"unknown":z(l)>0&&O(z(l))});return[O(z(t.map(i=>i.total))),N(this.tones,ze(t),e),...n,s>0&&M(s)]}#n(t,e,s){let n=this.#t,{places:o,strings:i,timeline:a}=n.profile.data,[l,c]=[i[t.name],`${t.start} ${t.end}`],h=o[t.callers.at(-1)??-1],[p,,d]=t.stages,m=(x,v)=>["",N(this.tones,{tracing:x},p),(v?"~":"")+O(x),"","",""],w=x=>{let v=N({ops:this.tones.XLA},{ops:x},t.ops,M),y=d>0&&!t.isCached&&O(d*x/t.ops),E=y&&x<t.ops&&f("span",{class:"muted",title:"An estimate: XLA's time, shared by the number of ops"},`~${y}`);return["",v,"","",E,M(x)]},g=[{text:"Tracing, by line",parts:t.tracing,whole:p,numbers:m},{text:"Ops, by the function that wrote them",parts:t.size,whole:t.ops,numbers:w}].map(({text:x,parts:v,whole:y,numbers:$},E)=>{let W=v.map(H=>this.#i(H,c+x,y,$)),j=(E?t.total-p:p)>=_e*t.total||!t.tracing.length||!t.size.length;return Fe(c+x,()=>$(y,!1),x,W,j)});p<t.total/2&&g.reverse();let u=x=>{_(x),n.selectRange([t.start,t.end],this.#e)},b="Select the time of this compile",k={type:"button",class:"link",title:b,"aria-label":b,onclick:u};return{key:c,numbers:()=>this.#s([t],e,t.ops),label:()=>[f("b","",`${l} `),...t.tags.map(x=>f("span","tag",i[x])),t.saved>0&&f("span","tag",`saved \u2265${O(t.saved)}`),a.end>0&&f("button",k,"\u2194"),h&&f("span","muted",` ${h.label} `),h?.code],children:g.filter(x=>x.children.length),startsOpen:s,marked:this.#o(t,l),choose:()=>n.toggle(h?.line?{place:h}:{name:l},this.#e)}}#o(t,e){let s=this.#t,n=s.selection.name,o=t.callers.some(i=>s.isPicked(s.profile.data.places[i]));return s.hasLine?o&&[void 0,e].includes(n):n===e}#i(t,e,s,n,o=0,i=0){let a=this.#t,{places:l,strings:c}=a.profile.data,[h,p,d]=[l[t.place],c[t.name],c[t.library]],m=`${e}/${t.isFunction?p:""} ${h.label}`,w="How often this jitted function was written into the program",u={class:"tag copies",title:"About how often the same stack wrote these ops, as a Python loop does"},b=d?i+1:0,k=t.isLine&&!d;return{key:m,numbers:()=>n(t.amount,t.isEstimate),label:()=>[d&&f("span","tag",d),t.isFunction&&f(d?"span":"b","",`${p} `),t.copies>1&&f("span",{class:"tag copies",title:w},`\xD7${M(t.copies)}`),t.repeats>o&&f("span",u,`~\xD7${M(t.repeats)}`),(t.isLine||d)&&f("span","muted",`${h.label} `),k&&h.code],children:t.children.map(x=>this.#i(x,m,s,n,t.repeats,b)),startsOpen:t.amount>=_e*s&&b<=go,style:d?"library":"",marked:k&&a.isPicked(h),choose:d?void 0:()=>a.toggle({place:h},this.#e)}}};function Fe(r,t,e,s,n){return{key:r,numbers:t,label:()=>[e],children:s,startsOpen:n,style:"summary"}}function ze(r){let t=Object.fromEntries([...ne,Ce,Be].map(e=>[e,0]));for(let{total:e,stages:s,isCached:n}of r)(n?[...ne.slice(0,-1),Ce]:ne).forEach((i,a)=>t[i]+=Math.max(s[a],0)),s.every(i=>i<=0)&&(t[Be]+=e);return t}function wo(r){return Math.max(r.ops,0)}var ie=class{#t;#e;#s=new F("Compiles","treegrid");#n=f("div","legend");#o=f("div","hint");#i=new G(()=>this.update({}));controls=[];rangeHint="A compile that reaches into the range is shown whole.";element=f("div","compiles",this.#n,this.#s.element,this.#o);constructor(t){this.#t=t,this.#e=new oe(t,this)}update(t){let{range:e,profile:s}=this.#t,n=s.data.compiles;if(!n)return;n.isCut&&this.#t.askForDetail();let o=n.builds.filter(({start:g,end:u})=>!e||g<e[1]&&u>e[0]),i=e||!n.rest.count?void 0:n.rest,a=this.#e.items(o,i),l=t.pick&&t.origin!==this?this.#a(a):void 0,c=[],h=-1,p=(g,u)=>{let{key:b,numbers:k,label:x,children:v,startsOpen:y,style:$,marked:E,choose:W}=g,C=this.#i.row(b,u,v.length>0,y),j=()=>[...k(),[V(C),...x()]];g===l&&(h=c.length),c.push({...C,cells:j,style:$,marked:E,choose:W??C.toggle}),C.open&&v.forEach(H=>p(H,u+1))};a.forEach(g=>p(g,0));let[d,...m]=Object.entries(n.meanings).map(([g,u])=>{let b=g==="function"?"code":"number";return{title:g,meaning:u,style:g==="lowering"?`${b} optional`:b}}),w=[{...d,style:"number strong"},{title:"",style:"bar"},...m];this.#s.show(w,c,"Nothing was compiled in this range."),l&&this.#s.reveal(h),this.#r(i?[...o,i]:o,n.remarks)}#r(t,e){let s=this.#e.tones,n=Object.entries(ze(t)).filter(([,o])=>o>0);S(this.#n,...n.map(([o,i])=>f("span","",rt(s[o]),`${o} ${O(i)}`))),S(this.#o,...T(e.join(" ")))}#a(t){for(let e of t){if(e.marked)return e;let s=this.#a(e.children);if(s)return this.#i.open(e.key),s}}};var Is=`.row > .number.wide {
  width: 96px;
}
.row > .largest {
  width: 112px;
  padding-left: 12px;
  color: var(--muted);
}
`;var _s=`.row > .code.described {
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
  min-width: 160px;
  max-width: 0;
  overflow: hidden;
  text-overflow: ellipsis;
}
.kernel-pane .shape {
  max-width: clamp(120px, 22cqw, 220px);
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
  grid-template-columns: minmax(130px, 1fr) 28px minmax(130px, 1fr) 28px minmax(130px, 1fr);
  max-width: 1000px;
  margin: 6px 0;
  overflow-x: auto;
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
`;var Fs=`.layers .row > .work {
  width: 92px;
}
.layers .row > .recomputed {
  min-width: 78px;
}
.layers .where {
  margin-left: 10px;
  font-size: 11px;
}
`;var yo=.1,vo=.1,$o=["device","dispatch","compile","span"],re=class{#t;#e=new F("Layers","treegrid");#s=new G(()=>this.update({}));#n=new Set;controls=[];#o=f("div","hint");element=f("div","layers",this.#e.element,this.#o);constructor(t){this.#t=t}update(t){let e=this.#t,{layers:s,strings:n,places:o}=e.profile.data;if(!s)return;let[i,a]=[$t(s,n),as(e,s)],l=a[s.parent.length],c=P([...s.rows.keys()],b=>s.rows[b].parent),h=i.indexOf(e.selection.name??""),p=t.pick&&t.origin!==this;p&&this.#i(h,s.rows,i);let d=this.#a(s,l),m=[],w=(b,k)=>{let[x,v]=[s.rows[b],i[b]],y=Ae(s,x.scopes.map(D=>a[D]));if(e.totals.isRange&&!y.host&&!z(y.device))return!1;let $=P(c.get(b)??[],D=>s.rows[D].isMember),E=$.get(!0)?.length,W=this.#n.has(v)||!$.has(!1),C=$.get(W)??[],j=wt(s,y)>yo*wt(s,l),H=h<0&&y.isMatched,ct=!x.isMember&&$.has(!1)&&(j||H),L=this.#s.row(v,k,C.length>0,ct),[U]=[...y.byPlace].reduce((D,Y)=>Y[1]>D[1]?Y:D,[-1,0]),q={...L,choose:()=>e.toggle({name:v},this),cells:()=>[...d.map(({cell:D})=>D(y)),[V(L),f("span",{title:v,class:n[x.name]?"":"muted"},n[x.name]||v),x.copies>1&&f("span","where",`\xD7${x.copies}`),E?this.#r(v,E,$.has(!1)):void 0,f("span",{class:"muted where",title:o[U]?.code},o[U]?.label)]]};m.push(q);let et=(L.open?C:[]).filter(D=>w(D,k+1)).length>0;return q.marked=h<0?y.isMatched&&!et:b===h,q.marked||et};for(let b of c.get(-1)??[])w(b,0);let u=[...d,{title:"layer",style:"code",meaning:"Each includes those beneath it. Its costliest line follows its name."}];this.#e.show(u,m,"No layer ran in this range."),S(this.#o,...T(s.summed)).hidden=s.rows.every(b=>b.copies<2),p&&this.#e.reveal(m.findIndex(b=>b.marked))}#i(t,e,s){for(;t>=0&&e[t].parent>=0;t=e[t].parent){let n=s[e[t].parent];this.#s.open(n),e[t].isMember?this.#n.add(n):this.#n.delete(n)}}#r(t,e,s){if(!s)return f("span","muted where",`${e} layers`);let n=this.#n.has(t),o=n?"Sum these layers":"Show these layers one by one",i=()=>{this.#n.delete(t)||this.#n.add(t),this.#s.open(t),this.update({})},a=B(n?"fold":`show all ${e}`,o,i,"link where");return a.addEventListener("click",l=>l.stopPropagation()),a}#a(t,e){let{totals:s,profile:n}=this.#t,{measure:o,phases:i}=t,a=u=>o==="flops"?u.flops:u.device,l=u=>Number.isNaN(u)?"unknown":u>0&&it(u,"FLOP"),c=(u,b)=>{let k=u.isUnseen||u.rough>vo*z(u.device);return b>0&&(s.lacksKernels?"\u2265":k?"~":"")+O(b)},h={device:{title:"device",style:"number",meaning:"Time in kernels. One that fuses several layers is shared by an estimate (~).",cell:u=>c(u,z(u.device))||u.isUnseen&&"unknown"},host:{title:"host",style:"number",meaning:"Time inside the JAX calls that the layer made",cell:({host:u})=>u>0&&O(u)},flops:{title:"FLOPs",style:"number work",meaning:"Of all calls",cell:u=>l(z(u.flops))}},p=Object.fromEntries([...i,o].map((u,b)=>[u,n.data.tones[$o[b]]])),d=u=>o==="host"?{host:u.host}:Object.fromEntries([...i,o].map((b,k)=>[b,a(u)[k]])),m=o==="flops"?u=>it(u,"FLOP"):O,w=[...i.keys()].filter(u=>a(e)[u]),g=[o==="host"&&z(e.device)>0&&h.device,o==="device"&&So(t)&&h.host,o!=="flops"&&t.flops?.some(Boolean)&&!s.isRange&&h.flops];return[{...h[o],style:`${h[o].style} strong`},{title:"",style:"share",cell:u=>wt(t,u)>0&&R(wt(t,u),wt(t,e))},{title:"",style:"bar optional",cell:u=>N(p,d(u),wt(t,e),m)},...(w.length>1?w:[]).map(u=>({title:i[u],style:`number ${i[u]} ${o==="flops"?"work":""}`,cell:b=>o==="flops"?l(b.flops[u]):c(b,b.device[u])})),...g.flatMap(u=>u?[{...u,style:`${u.style} optional`}]:[])]}};function wt({measure:r},t){return r==="host"?t.host:z(t[r].map(e=>e||0))}function So({pieces:r,rows:t}){let e=t.find(({name:s})=>!s)?.scopes[0];return r.host.some((s,n)=>s>0&&r.scope[n]!==e)}var Cs=`.loops .row > .share {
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
`;var Oo=.1,Eo={time:"number strong",share:"share","a pass":"number optional"},ae=class{#t;#e=new F("Loops","treegrid");#s=f("div","hint");#n=new G(()=>this.update({}));controls=[];rangeHint="Loops are summed over the whole profile, not the range.";element=f("div","loops",this.#e.element,this.#s);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#o(s.rows),i=t.pick&&t.origin!==this?n.find(({row:d})=>this.#r(d)):void 0;for(let d=i?.parent;d;d=d.parent)this.#n.open(d.key);let a=[],l=n.filter(({parent:d})=>!d).reverse();for(let d;d=l.pop();)a.push(d),this.#i(d,n[0]).open&&l.push(...[...d.children].reverse());let c=Object.entries(s.meanings).map(([d,m])=>({title:d,meaning:m,style:Eo[d]??`number ${d}`})),h=c.findIndex(({title:d})=>d==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let p=a.map(d=>this.#a(d.row,this.#i(d,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],p,"There are no loops."),i&&this.#e.reveal(a.indexOf(i)),S(this.#s,...s.remarks.map(d=>f("div","",...T(d))))}#o(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(o=>{let i=n[o.depth-1],a=[i?.key,s[o.place]?.label,e[o.detail]].join(),l=i?i.weight*o.share:1,c={row:o,key:a,weight:l,parent:i,children:[]};return i?.children.push(c),n[o.depth]=c})}#i(t,e){let{row:s,parent:n,weight:o,key:i,children:a}=t,l=(n?o:s.share)>Oo||t===e;return this.#n.row(i,s.depth,a.length>0,s.what==="loop"&&l)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:o}=e.selection;return o!==void 0?t.kernel>0&&s[t.kernel]===o:t.what!=="op"&&e.isPicked(n[t.place])}#a(t,e,s){let n=this.#t,{strings:o,places:i,tones:a}=n.profile.data,l=i[t.place],c=t.what==="op"&&o[t.kernel]||void 0;return{...e,cells:()=>{let p=T(o[t.text]),d=t.tags.map(u=>f("span","tag",u)),m=l&&f("span","muted",`${l.label} `),w={loop:()=>[f("b","",...p," "),...d,m,l?.code],line:()=>l?[m,l.code]:[f("span","muted","no line")],op:()=>[...p," ",...d,f("span","muted",o[t.detail])],rest:()=>[f("span","muted",...p)]}[t.what](),g=[o[t.text],o[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,s),N(a,{device:Math.min(t.share,1)},1,u=>R(u,1)),...t.cells.slice(s),[V(e),f("span",{title:g},...w)]]},style:`is-${t.what}`,marked:this.#r(t),choose:l||c?()=>n.toggle({place:l,name:c},this):void 0}}};var Bs=[Is,_s,Cs,Fs,Es,Ps],zs=[{name:"Loops",document:"loops",View:ae},{name:"Layers",document:"layers",View:re},{name:"Buffers",document:"buffers",View:se},{name:"Compiles",document:"compiles",View:ie},{name:"Threads",document:"threads",View:Ut}];var je="data-lm-suppress-shortcuts",Ao="acvxyz";function js(r){let{host:t}=r;t.setAttribute(je,""),r.addEventListener("keydown",e=>{let s=To(e),n=t.closest(".lm-Widget")!==null;(n||!s)&&e.stopPropagation(),!(!n||!s)&&(t.removeAttribute(je),t.dispatchEvent(new KeyboardEvent("keydown",e))||e.preventDefault(),t.setAttribute(je,""))})}function To({key:r,shiftKey:t,ctrlKey:e,metaKey:s,altKey:n}){return r==="Escape"||r==="Enter"&&(t||n)?!0:(e||s)&&!(r.length===1&&Ao.includes(r.toLowerCase()))}function Hs({activeElement:r,host:t}){r?.blur(),t.closest(".jp-Cell")?.focus({preventScroll:!0})}var Ds=`:host {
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
  overflow-wrap: break-word;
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
.status .what,
.name span,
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

/* The small tables */
.panel {
  margin-top: 10px;
}
.scrolls {
  overflow-x: auto;
}
.panel table {
  width: 100%;
  border-collapse: collapse;
  font: inherit;
}
.panel :is(th, td) {
  padding: 1px 6px;
  text-align: left;
  white-space: nowrap;
}
.panel th {
  border-bottom: 1px solid var(--rule);
  color: var(--muted);
  font-weight: normal;
}
.panel .figure {
  text-align: right;
}
.panel td:last-child {
  width: 100%;
  min-width: 200px;
  max-width: 0;
  overflow: hidden;
  text-overflow: ellipsis;
}
.panel .meter {
  width: 60px;
}
.panel .marked {
  background: var(--chosen);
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
  display: flex;
  flex: 1 1 0;
  min-width: 0;
  font-size: 11px;
}
.when,
.name .end {
  flex: none;
  white-space: pre;
}
.details {
  display: flex;
  flex-wrap: wrap;
  gap: 0 14px;
  color: var(--muted);
  font-size: 11px;
  overflow-wrap: anywhere;
}
section[tabindex]:focus {
  outline: none;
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
  --gutter: clamp(64px, var(--longest-name, 0) * 6.6px + 14px, min(170px, 28cqw));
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
  display: flex;
  border-top: 1px solid rgb(128 128 128 / 20%);
}
.name.host {
  overflow: hidden;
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
  max-width: min(480px, 94%);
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
  overflow: auto;
  overflow-anchor: none;
  border-top: 1px solid var(--rule);
}
.grid > * {
  min-width: min-content;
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
  min-width: 60px;
  contain: inline-size; /* So that its text does not widen the table. */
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

/* In a narrow pane the code comes first, and the lesser columns are a scroll away. */
@container (max-width: 760px) {
  .row > .optional {
    order: 2;
  }
  .row > .code {
    min-width: calc(100cqw - 340px);
  }
  .row > .code ~ .code {
    min-width: 150px;
  }
  .bar {
    width: 60px;
  }
}
@container (max-width: 560px) {
  .report {
    padding: 6px;
  }
  .finding summary,
  .toolbar {
    flex-wrap: wrap;
  }
  .title {
    flex-basis: calc(100% - 14px);
  }
  .explanation {
    padding-left: 8px;
  }
  .status {
    flex-basis: 100%;
    order: 1;
  }
  .timeline input[type="search"] {
    width: 96px;
  }
  .controls {
    margin-left: 0;
  }
  .row > :not(:first-child, .line, .code) {
    order: 1;
  }
  .row > .code {
    min-width: max(100cqw - 110px, 380px);
    padding-left: 4px;
  }
  .row > .number:first-child {
    width: 62px;
    padding-left: 0;
  }
  .line {
    width: 32px;
  }
}
`;var Ks={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},Ro={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},At=class{#t;#e;#s;#n=()=>this.update({});#o=ft("Filter",this.#n);#i;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new F(e==="ops"?"Ops":"Kernels");let o=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),i=Object.keys(Ks[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&o.length&&!n.kind.includes(s.kinds.indexOf("op"))?o:["op",...o];this.#i=K("kind",e==="ops"?l:["kernel"],this.#n),this.#r=K("group by",i,this.#n),this.#a=e==="kernels"?new st(t,this):void 0,this.element=f("div","",this.#s.element,this.#a?.element),this.controls=[this.#r.element,this.#o],e==="ops"&&o.length&&this.controls.unshift(this.#i.element)}update(t){let e=this.#t,s=Ks[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let o=this.#h(s,n),i=o.find(({heading:d,value:m})=>m&&d.title===this.#c.title),{value:a=()=>0,heading:l}=i??o[0],c=!i||this.#c.descending;n.sort((d,m)=>Bo(a(d),a(m),c));let h=o.map(({heading:d,value:m})=>{let{title:w}=d;return{...d,sort:m&&(()=>{let b=!d.style.includes("number");this.#c={title:w,descending:d===l?!c:!b},this.update({})}),sorted:d===l?c?"descending":"ascending":void 0}}),p=n.map(d=>({cells:()=>o.map(({cell:m})=>m(d)),marked:d.sites.some(m=>e.matches?.[m]),choose:()=>e.toggle(this.#d(s,d,n),this)}));this.#s.show(h,p,this.#f()),t.pick&&t.origin!==this&&this.#s.reveal(p.findIndex(d=>d.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,o=this.#i.select.value,i=[o,...o==="op"?["kernel"]:[]].map(g=>n.indexOf(g)),{listed:a,send:l,launcher:c,kind:h}=s.sites,p=g=>o==="op"&&l[g]?c[g]:g,d=s.sitesWhere(g=>a[p(g)]&&i.includes(h[p(g)])),m=this.#o.value.toLowerCase().split(/\s+/);return[...P(d,g=>t.map(u=>le(s,u,p(g))).join()).values()].map(g=>({sites:g,sum:e.sum(g,t.includes("place")),each:ss(s,e.totals,g,o),texts:Co(s,t,p(g[0]))})).filter(({sum:g})=>!g.isEmpty).filter(({texts:g})=>m.every(u=>g.join(" ").toLowerCase().includes(u)))}#h(t,e){let{profile:s,totals:n}=this.#t,o=this.#i.select.value,{isForeign:i}=s.data,a=i&&!n.isRange?Io:{},l=!i&&["span","mark","callback"].includes(o),c=o==="kernel"?"device":n.isRange||l?"host":"cost",h=o==="op"?"calls":"count",p=e.reduce((u,{sum:b})=>Math.max(u,b[c]),0),d=(u,b="number")=>({heading:{title:u,style:b,meaning:Po[u],...a[u]},value:({sum:k})=>k.text(u)==="unknown"?NaN:k[u],cell:({sum:k})=>k.text(u)}),m=u=>({heading:{title:u,style:"number optional",meaning:o==="kernel"?No:void 0},value:({each:b})=>b[u],cell:({each:b})=>b.events>0&&(b.isEstimate?"~":"")+O(b[u])}),w=o!=="kernel"&&!n.isRange;return[d(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:u})=>{let b=o==="kernel"?"device":l?o:"";return N(s.data.tones,b?{[b]:u[c]}:u.parts,p)}},c==="cost"&&d("host"),o==="op"&&d("device"),d(h,"number short"),w&&m("min"),m("mean"),w&&m("max"),e.some(({sum:u})=>u.bytes>0)&&o!=="op"&&d("bytes","number optional"),...t.map((u,b)=>{let k=b>0&&t.length>2&&e.every(({texts:x})=>!x[b]);return u==="name"&&t.length>2?Fo(s):!k&&_o(u,b,t.length>2)})].filter(u=>u!==!1)}#d(t,{sites:e},s){let{profile:n}=this.#t,o=(p,d)=>le(n,p,d.sites[0])===le(n,p,e[0]),i=ut.filter(p=>t.includes(p)),a=t.filter(p=>!i.includes(p)),l=s.filter(p=>a.every(d=>o(d,p))),c=i.filter(p=>!a.length||l.some(d=>!o(p,d))),h=Object.fromEntries(c.map(p=>[p,n.text(p,e[0])]));return t.includes("does")?{name:n.label(e[0])}:a.length?{...this.#p(t,e),...h}:h}#p(t,e){let{profile:s}=this.#t,n=c=>{let h=e.filter(d=>!s.sites.send[d]||d===e[0]),p=new Set(h.map(d=>le(s,c,d)));return p.size===1?[...p][0]:-1},{strings:o,places:i}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?i[n("callPlace")]:void 0;return{name:o[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=i[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:o[a]??(l?void 0:o[n("op")]),place:l}}#f(){let{profile:t,totals:e}=this.#t;return this.#o.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},No="The length of one run on one device. ~ is estimated, as without the tracer's cost.",Po={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},Io={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function _o(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:Ro[r]??r,style:n},value:({texts:o})=>o[t],cell:({texts:o})=>f("span",{title:o[t]},o[t]||(t?"":"(none)"))}}function Fo(r){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[r.label(t),r.text("name",t)],o=n!==s&&f("span","muted",`  ${n}`);return f("span",{title:o?e[0]:n},s||"(none)",o)}}}function le(r,t,e){return t==="does"?r.kernels.does(e)||r.sites.name[e]:r.sites[t][e]}function Co(r,t,e){return t.map(s=>{if(s==="does")return r.label(e);if(s==="name"&&t.length>2)return`${r.label(e)} ${r.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function Bo(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?zo.compare(r,`${t}`):r-+t;return e?-s:s}var zo=new Intl.Collator("en",{numeric:!0});var jo=12,Ho=80,Do="Events in the range only: waits stay on the line that waited, and Python between events is left out.",Ko=["Source","Branches","Flame","Ops","Kernels","Layers"];function Ws(r,t,e){let s=Object.keys(t),n=f("span","controls"),o=os(r),i=f("div",{role:"tabpanel"}),a=f("div",{class:"hint",hidden:!0}),l=s[0],c={},h=y=>{S(a,t[l].rangeHint??Do).hidden=!r.range;try{t[l].update(y)}catch($){console.error($),S(i,f("div",{class:"nothing",role:"alert"},`This view failed: ${$}`))}},p=y=>{l=y,m.forEach(($,E)=>{$.ariaSelected=`${s[E]===y}`,$.tabIndex=s[E]===y?0:-1}),S(n,...t[y].controls),o&&(o.hidden=!Ko.includes(y)),S(i,t[y].element),h({pick:r.matches!==void 0})},d=y=>{let $={ArrowLeft:-1,ArrowRight:1}[y.key];if(!$)return;_(y);let E=(s.indexOf(l)+$+s.length)%s.length;p(s[E]),m[E].focus()},m=s.map(y=>f("button",{type:"button",role:"tab",onclick:()=>p(y),onkeydown:d},y)),[w,g]=[0,0],u=()=>{let y=performance.now();h(c),[c,g]=[{},performance.now()-y]},b=Nt(u);r.listeners.add(({data:y,range:$,pick:E,origin:W,source:C})=>{C&&"Source"in t&&(p("Source"),v.scrollIntoView({block:"nearest"}),i.querySelector(".grid").focus({preventScroll:!0})),E&&(c={...c,pick:E,origin:W}),$&&g>jo?(clearTimeout(w),w=setTimeout(u,Ho)):(y||$||E)&&b()}),p(l);let k=f("span",{role:"tablist"},...m),x=f("div","toolbar",k,e,n,o),v=f("section",{class:"views",tabindex:-1},x,i,a);return{element:v,refresh:()=>h({})}}var He=5,Wo={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function ce(r,t){let{profile:e}=r,{site:s,value:n,merged:o,count:i}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.label(s[t]);return o[t]?`${M(i[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function he(r,t){let{profile:e}=r,{site:s,start:n,length:o,value:i,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${O(o[t])} from ${J(n[t],o[t]/100)}`;if(a[t])return Uo(r,t,h);let[p,d]=[s[t],e.role(t)];if(p<0)return[f("b","",ce(r,t)),h,Wo[d]];let[m,w,g]=[e.text("name",p),e.place(p),e.kind(p)],u={wait:"waiting in",running:"unfinished work of"}[d]??g,b=["scope","phase",g==="kernel"?"result":"shape"],k=d==="event"&&g==="op"?r.launchedBy(t).length:0,x=m!==e.label(p)&&f("span","muted",` ${m}`),v=n[t]-n[l[t]];return[f("span","",`${u} `,f("b","",e.label(p)),x),h+(i[t]>=0?` \xB7 ${I(i[t])}`:""),w&&f("code","",`${w.label} ${w.code}`),b.map(y=>e.text(y,p)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${Z(k,"kernel")}`,g==="kernel"&&`launched by ${e.text("op",p)}${v>0?`, ${O(v)} earlier`:""}`]}function Uo(r,t,e){let{count:s,length:n,shared:o}=r.profile.bars,[i,a]=r.block(t),l=Array.from({length:a-i},(h,p)=>i+p),c=l.reduce((h,p)=>h+s[p],0);return[f("b","",`${Z(c,"event")}, merged`),e,...l.slice(0,He).map(h=>`${ce(r,h)}: ${O(n[h]-o[h])}`),l.length>He&&`and ${l.length-He} more`]}function nt(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function de(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(nt(r,e),e),n=new AbortController,o={signal:n.signal},i=!1,a=l=>{i||=Math.hypot(l.x-e.x,l.y-e.y)>3,i&&s.move(nt(r,l),l)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,o),r.addEventListener("pointerup",l=>i||s.click?.(l),o),r.addEventListener("lostpointercapture",()=>n.abort(),o)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Go=3,Xo=5e4;function Us({profile:r},t,e){let[s,n]=Vo(r,t,e),o=`${O(n-s)} from ${J(s,(n-s)/100)}`,a=[...Yo(r,t,s,n)].sort((l,c)=>c[1]-l[1]).slice(0,Go).filter(([,l])=>l>(n-s)/100);return[f("b","",`Nothing on ${t.lane}`),o,a.length>0&&"Meanwhile, the host was in:",...a.map(([l,c])=>`${R(c,n-s)} ${l}`)]}function Vo(r,t,e){let s=r.unknown(t),n=A(s.end,e),[o,i]=[s.end[n-1]??0,s.start[n]??r.data.timeline.end];for(let{from:a,to:l}of r.rows.filter(c=>c.band===t)){let c=A(r.bars.start,e,a,l);c<l&&(i=Math.min(i,r.bars.start[c])),c>a&&(o=Math.max(o,Math.min(r.ends[c-1],e)))}return[o,i]}function Yo(r,t,e,s){let{bars:n,ends:o,data:i}=r,a=new Map,l=r.rows.find(({band:d})=>d.kind==="events"&&d.host===t.host);if(!l)return a;let c=A(o,e,l.from,l.to),h=A(n.start,s,l.from,l.to);if(h-c>Xo)return a;let p=s-e;for(let d=c;d<h;d++){let m=Math.min(o[d],s)-Math.max(n.start[d],e),w=n.merged[d]?1-n.shared[d]/(n.length[d]||1):1,g=n.site[d],u=g<0?void 0:r.place(g),b=g<0?"a pause":`${r.kind(g)} ${r.label(g)}`,k=u?`${b}, at ${u.label}`:b;a.set(k,(a.get(k)??0)+m*w),p-=m*w}return a.set(i.isForeign?"no recorded event":"Python",p)}var qo=4;function Gs({timeline:{hosts:r}}){return new Set(r.length<=qo?r.keys():[])}function Xs({kind:r,track:t}){return r==="events"&&t===0}function Vs(r,t,e,s){let n={type:"button",class:"name host fold",style:`height:${r.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:o=>s(o.shiftKey)};return f("button",n,t.name)}function Ys(r,{top:t,height:e},s){r.tint(.07,[0,t,r.width,e]),r.write(s.detail,4,t+e/2+1,r.width-8,void 0,.65)}var Q=18,lt=16,qs=30,pe=2,De=[0,.16,-.12],Tt=class{lanes=[];rows=[];allRows=[];height=Q;litBefore;litEvents=0;constructor(t,e=Gs(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let o=Object.values(n.tones).flatMap(i=>De.map(a=>Bt(i).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(o,([i,a,l])=>i|a<<8|l<<16),this.inks=o.map(zt),this.shadeOfSite=Uint8Array.from(t.sites.name,(i,a)=>["op","kernel","span"].includes(t.kind(a))?i%De.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let i=0;i<s.start.length;i++){let a=s.length[i]-(s.merged[i]?s.shared[i]:0);this.busyBefore[i+1]=this.busyBefore[i]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,o=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*De.length+o}light(t){let{site:e,role:s,count:n}=this.profile.bars,o=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!o))for(let i=0;i<e.length;i++){let a=e[i]<0?0:t[e[i]];o[i+1]=o[i]+a,a&&s[i]===this.eventRole&&(this.litEvents+=n[i])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:o,bars:i}=this.profile,a=A(o,s,t,e),l=a<e?Math.max(i.start[a]-s,0):1/0,c=a>t?s-o[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:o}=this.rowOf(t);return[A(e,e[t]-.5,n,o),A(e,e[t],t,o)]}nextLit(t,e,s){let{start:n,role:o}=this.profile.bars,i=this.litBefore??[],a=(c,h,p)=>s*(n[c]-h||c-p),l=-1;for(let c=0;c<n.length;c++)i[c+1]===i[c]||o[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:o,from:i,to:a}of this.allRows)if(!(o.kind!=="kernels"||o.host!==n))for(let l=i;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],Q];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*pe+(s?0:lt);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*pe,band:e},this.lanes.push(n));let o=s&&!Xs(e),i={...t,top:n.top+(o?pe:n.height-pe)};this.allRows.push(i),!o&&(this.rows.push(i),n.height+=lt,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:qs,counter:t}),this.height+=qs}};var Js=56<<24|9474192,Zs=.4;function Qs(r,{from:t,to:e},s,n,o,i){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=r,{start:p,length:d,merged:m}=a.bars,w=A(p,n+o*s.length,t,e),g=A(a.ends,n-.5,t,e);for(;g<w;){let u=(p[g]-n)/o,b=d[g]>=o,k=Math.max(b?Math.round(u):Math.floor(u),0),x=g+1;if(b)m[g]&&(x=A(p,p[g],x,w));else for(x=A(p,n+(k+1)*o,x,w);d[x-1]>=o;)x--;let v=l[x]-l[g],y=!c||c[x]>c[g],$=g;c&&y?$=A(c,c[g],g,x+1)-1:b||($=A(l,l[g]+v/2,g+1,x)-1);let E=c?1:Math.min(v/(b?d[g]:o),1),W=Math.round(255*(Zs+(1-Zs)*E)),C=y?W<<24|h[r.colour($)]:Js,j=k+1;if(b){let H=Math.round(u+d[g]/o);if(j=Math.min(H-k>3?H-1:H,s.length),s.fill(C,k,Math.max(j,0)),m[g])for(let ct=k+3;ct<j;ct+=4)s[ct]=0}else(C!==Js||!s[k])&&(s[k]=C);(b||x===g+1)&&i?.($,k,j,y),g=x}}var Ke="#2f80ed",bt=class{element=f("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=f("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[o,i]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!o||!i?!1:((s.width!==o||s.height!==i)&&Object.assign(s,{width:o,height:i}),n.setTransform(o/this.width,0,0,i/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,o=this.theme.ink,i=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:i,fillStyle:o}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,o=Array.from(t.start,(i,a)=>[Math.max(this.x(i),0),Math.min(this.x(t.end[a]),this.width)]).filter(([i,a])=>a>i);if(!o.length)return o;n.save(),n.beginPath();for(let[i,a]of o)n.rect(i,e,a-i,s);n.clip(),n.beginPath();for(let i=-s;i<this.width;i+=7)n.moveTo(i,e+s),n.lineTo(i+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),o}bars(t,e,s){let n=[],[{width:o},i]=[this.element,this.#s];if(!e.length)return n;let a=new ImageData(o,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/o],h=this.#e/o,p=Math.round(this.#t/h)*h;return e.forEach((d,m)=>{let w=l.subarray(m*o,(m+1)*o);Qs(t,d,w,p,h,(g,u,b,k)=>{n.push({bar:g,left:u*c,right:b*c,isLit:k,row:m})})}),(i.width!==o||i.height<e.length)&&Object.assign(i,{width:o,height:e.length}),i.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:d},m)=>{this.pen.drawImage(i,0,m,o,1,0,d,this.width,s)}),n}};var fe=lt-1,Jo=90,Zo=300;function tn(r,t,e,{scroll:s,range:n,focus:o}){let{pen:i,width:a,height:l}=r,c=(d,m)=>d+m>s+Q&&d<s+l,h=Qo(r,e);i.save(),i.beginPath(),i.rect(0,Q,a,l),i.clip(),i.translate(0,-s);for(let d of t.lanes.filter(({top:m,height:w})=>c(m,w)))r.tint(.12,[0,d.top,a,1]),d.counter&&si(r,e,d,d.counter,t.profile.data.tones),d.band?.kind==="kernels"&&ti(r,t.profile.unknown(d.band),d),d.heads!==void 0&&t.open.has(d.heads)&&Ys(r,d,t.profile.data.timeline.hosts[d.heads]);let p=t.rows.filter(({top:d})=>c(d,lt));for(let{bar:d,left:m,right:w,isLit:g,row:u}of r.bars(t,p,fe)){let{top:b,band:k}=p[u],{length:x,merged:v}=t.profile.bars;if(k.kind==="spans"&&!x[d])ei(r,m,b);else if(w-m>24){let y=g&&!v[d]?t.inks[t.colour(d)]:void 0,$=b+fe/2+.5;r.write(ce(t,d),m+3,$,w-m-6,y,g?1:.5)}}return o&&ni(r,t,o),i.restore(),n&&Ue(r,n,!0),h}function Qo(r,t){let e=Math.max(t.span*Jo/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(i=>i*s>=e)??10),o=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let i=Math.ceil(t.start/n)*n;i<=t.end;i+=n){let a=Math.round(r.x(i)),l=(o?"+":"")+J(i-o,n,t.end-o);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(l)<r.width&&r.write(l,a+4,Q/2,r.width,void 0,.65)}return o}function ti(r,t,{top:e,height:s}){for(let[n,o]of r.hatch(t,e+1,s-1)){let i=o-n>220?"unknown: kernels not traced":"unknown",a=r.measure(i);if(a+12>o-n)continue;let l=(n+o-a)/2;r.pen.clearRect(l-3,e+s/2-6,a+6,13),r.write(i,l,e+s/2+1,a,void 0,.6)}}function ei({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var We=new WeakMap;function me(r){let[t,e]=We.get(r)??[r.isBytes?0:1/0,-1/0];if(!We.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);We.set(r,[t,e])}return[t,e]}function si({pen:r,width:t},e,{top:s,height:n},o,i){let[a,l]=me(o),{time:c,value:h}=o,p=g=>s+4+(n-8)*(l>a?(l-g)/(l-a):.5),[d,m]=[new Path2D,new Path2D],w=A(c,e.start);for(let g=0;g<t;g++){let u=w?h[w-1]:NaN,b=u;for(let v=e.timeAt((g+1)/t);c[w]<=v;w++){let y=h[w];(y<u||Number.isNaN(u))&&(u=y),(y>b||Number.isNaN(b))&&(b=y)}if(Number.isNaN(u))continue;let[k,x]=[b,u].map(v=>p(Math.min(Math.max(v,a),l)));d.rect(g,k-.75,1,x-k+1.5),m.rect(g,x,1,s+n-x)}r.fillStyle=i.transfer,r.fill(d),r.globalAlpha=.15,r.fill(m),r.globalAlpha=1}function ni(r,t,{bar:e,call:s,kernels:n}){let{pen:o}=r,{bars:i,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let p=r.x(i.start[h]);return{left:p,width:Math.max(r.x(a[h])-p,1),top:t.rowOf(h).top}};o.strokeStyle=o.fillStyle=r.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,Zo)])){let{left:p,width:d,top:m}=l(h);o.lineWidth=h===e?2:.6,o.strokeRect(p,m,d,fe)}let c=new Map;for(let h of n){let{band:p}=t.rowOf(h),d=c.get(p);(d===void 0||i.start[h]<i.start[d])&&c.set(p,h)}o.lineWidth=1.25;for(let h of c.values()){let[p,d]=[l(s),l(h)],[m,w]=[p.left+Math.min(p.width/2,4),p.top+fe],[g,u]=[d.left+Math.min(d.width/2,4),d.top-5];o.beginPath(),o.moveTo(m,w),o.bezierCurveTo(m,(w+u)/2+6,g,(w+u)/2-6,g,u),o.stroke(),o.fill(new Path2D(`M${g-3.5} ${u-1}h7l-3.5 7z`))}}function Ue(r,[t,e],s){let{width:n,height:o}=r,[i,a]=[r.x(t),r.x(e)];r.tint(.13,[i,0,a-i,o],Ke);for(let d of[i,a-1])r.tint(1,[Math.round(d),0,1,o],Ke);if(!s||a<0||i>n)return;let l=O(e-t),c=r.measure(l)+10,h=(Math.max(i,0)+Math.min(a,n))/2,p=Math.min(Math.max(h-c/2,0),n-c);r.tint(1,[p,1,c,Q-3],"#1967d2"),r.write(l,p+5,Q/2,c,"#fff")}var Lt=5,en=4,ue=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new bt(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let o=this.#s(nt(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[o]??"ew-resize"}),de(s,n=>{let{start:o,end:i,limit:a,span:l}=t,c=this.#s(n),h={start:i,end:o}[c]??n*a;return{move(p){let[d,m]=[Math.min(Math.max(p,0),1)*a,(p-n)*a];c==="inside"?t.show(o+m,i+m):t.show(Math.min(h,d),Math.max(h,d))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:o,height:i}=s,a=(i-4)/2,l=t.allRows.filter(({band:d})=>d.host<=0),c=[...P(l,({band:d})=>d).values()].flatMap(d=>d.slice(0,en)).filter(({band:d})=>d.kind==="kernels"||d.kind==="events"&&!d.track).slice(0,4*en).map(d=>({...d,top:d.band.kind==="kernels"?2+a:2}));if(c.some(({band:d})=>d.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&Ue(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),o-3),p=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,i],"#000"),s.tint(.65,[p,0,o-p,i],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,p-h,i-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:o}=this.#t,[i,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return o||i<a-Lt||i>l+Lt?"outside":l-a<3*Lt?"inside":i<a+Lt?"start":i>l-Lt?"end":"inside"}};var sn=60,oi=16,Ge={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function nn(r,t,e,s){let n;t.addEventListener("pointermove",c=>n=nt(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let o=c=>{let h=c.deltaMode?oi:1,[p,d]=[c.deltaX*h,c.deltaY*h],m=c.ctrlKey||c.metaKey;if(!m&&(c.shiftKey||Math.abs(p)>Math.abs(d))){if(e.isWhole)return;e.pan((p||d)/t.clientWidth)}else if(m||r.matches(":focus")&&!(e.isWhole&&d>0)){let w=m&&Math.abs(d)<40?d/100:d/300;e.zoom(Math.exp(Math.min(Math.max(w,-1),1)),nt(t,c))}else return;_(c)};t.addEventListener("wheel",o,{passive:!1});let i=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,p]of i)c<=p||(Ge[h](e,Math.min(c-p,100),n??s()),i.set(h,c));a=i.size>0,a&&requestAnimationFrame(l)};r.addEventListener("keydown",c=>{if(X(c))return i.clear();c.code in Ge&&(_(c),!i.has(c.code)&&(i.set(c.code,performance.now()+sn),Ge[c.code](e,sn,n??s()),a||l()))}),r.addEventListener("keyup",c=>i.delete(c.code)),r.addEventListener("blur",()=>i.clear())}var ge=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var ii=3,we=class{focus;onFocus=()=>{};redraw=Nt(()=>this.#h());#t;#e;#s;#n;#o=f("div","corner");#i=f("div","names");#r=f("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new Tt(t.profile),this.view=new ge(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new bt(e),this.#n=new ue(this.view,e);let n=this.#s.element,o={role:"application","aria-label":"Timeline",tabindex:0};this.element=f("div",{class:"frame",...o},this.#n.element,this.#r),S(this.#r,this.#i,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),nn(this.element,n,this.view,()=>this.#a()),de(n,(i,a)=>this.#p(i,a)),n.className="lanes",n.addEventListener("pointermove",i=>this.#f(i)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:o})=>o===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new Tt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,o=n?[t]:t<0?[]:e.launchedBy(t),i=n?s[t]:o.length?t:-1;this.focus=t<0?void 0:{bar:t,call:i,kernels:o},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:o}=this.scene.rowOf(t),i=o+lt-n;this.#r.scrollTop=Math.min(Math.max(s,i),o-Q),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{scene:t}=this;if(!this.focus&&!this.#t.range&&t.litBefore){let a=t.nextLit(this.view.start,-1,1),l=a<0?t.nextLit(this.view.start,-1,-1):a;if(l<0)return;this.goTo(l)}let{focus:e,view:s}=this,n=e?[e.bar,...e.call===e.bar?e.kernels:[]]:[],[o,i]=n.map(a=>this.times(a)).reduce((a,l)=>[Math.min(a[0],l[0]),Math.max(a[1],l[1])],[1/0,0]);e?s.frame(o,i):this.#t.range?s.frame(...this.#t.range):s.show(0,s.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(n=>{let o=n.heads;if(o!==void 0){let c=this.scene.open.has(o);return Vs(n,t[o],c,h=>{this.setFocus(-1),this.#c(h?[...t.keys()]:[o],!c),this.#i.querySelectorAll("button")[o]?.focus()})}let i={class:"name",style:`height:${n.height}px`,title:ri(n)},[,a,l]=/^(.*?)([ _-]\(?\d{1,7}\)?)?$/s.exec(n.name)??[];return f("div",i,f("span","",a),l&&f("span","end",l))}),s=Math.max(...this.scene.lanes.map(({name:n})=>n.length),0);this.element.style.setProperty("--longest-name",`${s}`),S(this.#i,this.#o,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:o}]=[this.#s,this,this.#t],{clientHeight:i,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(i,s.height)}px`,!t.begin(e.start,e.end))return;let l=tn(t,s,e,{scroll:a,range:o,focus:n});this.#o.textContent=l?J(l,e.span*10):"",this.#n.paint(s,o),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:o}=this.#s,i=t.clientY-n.getBoundingClientRect().top,a=i<Q?-1:i+this.#r.scrollTop,l=e.timeAt(nt(n,t)),c=ii*e.span/o,h=s.rows.find(({top:p})=>a>=p&&a<p+lt);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:d})=>a>=p&&a<p+d),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:o,isRuler:i,edge:a,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),i||e.shiftKey){let d=a<0?o:s.range?.[1-a]??o;return{move:m=>{let w=n.timeAt(Math.min(Math.max(m,0),1));s.selectRange([Math.min(d,w),Math.max(d,w)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:p}]=[n,this.#r];return{move:(d,{clientY:m})=>{n.show(c+(t-d)*h,c+(1+t-d)*h),this.#r.scrollTop=p+e.clientY-m},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:o,bar:i}=this.#d(t),a=s||t.shiftKey,l=i>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=o?.band&&this.scene.profile.unknown(o.band),h=c&&c.start[A(c.end,e)]<=e,p=o?.counter?A(o.counter.time,e)-1:-1;if(i>=0)this.#e.show(t,...he(this.scene,i));else if(o?.counter&&p>=0){let{name:d,value:m,time:w,isBytes:g}=o.counter,u=`since ${J(w[p],this.view.span/1e3)}`;this.#e.show(t,f("b","",`${d} = ${(g?I:$e)(m[p])}`),u)}else o?.band?.kind==="kernels"&&h?this.#e.show(t,f("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):o?.band?.kind==="kernels"?this.#e.show(t,...Us(this.scene,o.band,e)):this.#e.hide()}};function ri({name:r,band:t,counter:e}){return e?.isBytes?`${r}: live arrays, up to ${I(me(e)[1])}`:e?`${r}: a counter, from ${me(e).map($e).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var ai=.004,li=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],ci={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},hi={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},be=class{#t;#e;#s=ft("Search events",()=>this.#r());#n=f("span",{class:"status",role:"status"});#o=f("div",{class:"details",hidden:!0});constructor(t,e,s,n){this.#t=t;let o=this.#e=new we(t,e,s),{view:i}=o,a=li.map(([g,u])=>f("span","",f("kbd","",g),` ${u}`)),l=t.profile.data.isForeign?hi:ci,c=Object.entries(l).map(([g,u])=>f("span","",rt(t.profile.data.tones[g]),u)),h=f("div",{class:"help",hidden:!0},f("div","legend",...a),f("div","legend",...c)),p=B("Timeline","Show or hide the timeline",()=>m(o.element.hidden!==!1),"fold"),d=f("span","controls",this.#s,B("\u2212","Zoom out (S)",()=>i.zoom(2)),B("+","Zoom in (W)",()=>i.zoom(.5)),B("all","Show everything (0)",()=>i.show(0,i.limit)),B("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),m=g=>{p.ariaExpanded=`${g}`,o.element.hidden=d.hidden=this.#n.hidden=!g,h.hidden=!0};m(!0);let w=f("div","toolbar",p,n,this.#n,d);this.element=f("section",{class:"timeline",tabindex:-1,onkeydown:g=>this.#h(g)},w,h,o.element,this.#o),d.addEventListener("click",({target:g,detail:u})=>{u&&g!==this.#s&&o.element.focus({preventScroll:!0})}),o.onFocus=()=>this.#c(),o.element.addEventListener("focus",()=>this.#c()),o.element.addEventListener("blur",()=>this.#c()),this.#s.addEventListener("keydown",g=>this.#l(g)),t.listeners.add(g=>this.#i(g)),this.#c()}zoomToSelection(){this.#e.zoomToSelection()}#i({data:t,range:e,pick:s,origin:n}){let[o,i]=[this.#e,this.#t];if(t&&o.reload(),s&&n!==o&&(this.#s.value="",o.setFocus(-1)),(t||s)&&this.#a(),n!==o&&e&&i.range&&o.view.include(...i.range),n!==o&&s&&i.matches){let{scene:a,view:l}=o,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...o.times(h))}o.redraw()}#r(){this.#e.setFocus(-1),this.#a(),this.#t.askForDetail()}#a(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=i=>{let l=[...[t.kind(i),t.text("name",i),t.text("scope",i)],t.label(i)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},o=s.length&&Uint8Array.from(t.sites.kind,(i,a)=>n(a));this.#e.scene.light(o||e),this.#e.redraw(),this.#c()}#c(){let{scene:t,focus:e,element:s}=this.#e,[n,o,...i]=e?he(t,e.bar).filter(Boolean):[];if(S(this.#o,...i.map(a=>f("span","",a))).hidden=!i.length,e)S(this.#n,f("span","what",n),f("span","when"," \xB7 ",o));else if(t.litBefore){let a=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";S(this.#n,f("span","what",`${Z(t.litEvents,"event")} highlighted${a}`))}else{let a=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";S(this.#n,f("span","what",`${a} \xB7 Shift+drag selects a range`))}}#l(t){let e=this.#e,{scene:s,view:n,focus:o}=e;if(t.key==="Escape")_(t),this.#s.value="",this.#a(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!X(t)){_(t);let i=t.shiftKey?-1:1,a=o?e.times(o.bar)[0]:i>0?n.start:n.end,l=s.nextLit(a,o?.bar??-1,i),c=l<0?s.nextLit(-i*(1/0),-1,i):l;if(c<0||!s.litBefore)return;let[h,p]=e.times(c),d=p-h;d&&d<ai*n.span&&n.frame(h-8*d,p+8*d),e.goTo(c)}}#h(t){let[e,s]=[this.#e,this.#t],{view:n,focus:o}=e,i=t.key.length===1?t.key.toLowerCase():t.key;if(t.target===this.#s)return;let a={ArrowLeft:()=>this.#d(-1,0),ArrowRight:()=>this.#d(1,0),ArrowUp:()=>this.#d(0,-1),ArrowDown:()=>this.#d(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),m:()=>s.selectRange(o?e.times(o.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};i==="Escape"&&o?(_(t),s.select({}),e.setFocus(-1)):i in a&&!X(t)&&(_(t),a[i]())}#d(t,e){let s=this.#e,{scene:n,view:o,focus:i}=s,a=n.rows.filter(({from:d,to:m})=>d<m),l=-1;if(i)if(t){let[{from:d,to:m},[w,g]]=[n.rowOf(i.bar),n.block(i.bar)],u=t>0?g:w-1;l=u>=d&&u<m?n.block(u)[0]:-1}else{let d=a[a.indexOf(n.rowOf(i.bar))+e];l=d?n.nearest(d,s.times(i.bar)[0],1/0):-1}else{let d=a.find(({band:m})=>m.kind==="events")??a[0];l=d?n.nearest(d,o.start,1/0):-1}if(l<0)return;let c=this.#t,h=i&&`${c.range}`==`${s.times(i.bar)}`,p=n.profile.bars.site[l]>=0;s.goTo(l),h&&p&&c.selectRange(void 0,s),h||p?s.choose(l):c.pick({},s)}};var xt=14,xe=class{element=f("div",{class:"tooltip",role:"tooltip",hidden:!0});constructor(t){let e=!1,s=n=>{e=n.pointerType!=="mouse",this.hide()};t.addEventListener("pointerdown",s,!0),t.addEventListener("scroll",()=>e&&this.hide(),!0),t.addEventListener("click",n=>e&&this.#t(n))}#t(t){let{clientX:e,clientY:s}=t,n=t.target;n.dispatchEvent(new PointerEvent("pointermove",{clientX:e,clientY:s,bubbles:!0}));let o=n.closest("[title]:not(button)")?.getAttribute("title");this.element.hidden&&o&&this.show(t,o)}show({clientX:t,clientY:e},...s){let n=S(this.element,...s.map(d=>d&&f("div","",d)));n.hidden=!1;let o=n.parentElement.getBoundingClientRect(),[i,a]=[t-o.left,e-o.top],{offsetWidth:l,offsetHeight:c}=n,h=i+xt+l<o.width?i+xt:i-xt-l,p=a+xt+c<o.height?a+xt:a-xt-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var Xe=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],on={report:Xe,page:Xe,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function Ve(r,t,e){let s=f("div",`report ${e==="page"?e:""}`);gs(r);let n=r.attachShadow({mode:"open"});n.append(f("style","",Ds,...Bs),s),js(n);let[o,i]=[new Ct(s),new xe(s)],{data:a}=t.profile,l=on[e]===Xe,c=t.profile.ends.length>0||a.timeline.counters.length>0,h=on[e].filter(u=>u==="Devices"?a.deviceTables.length>0:a.inspection?u==="Source"||u==="Kernels":l?a.isForeign&&u==="Source"?a.source.length>0:a.isForeign&&u==="Kernels"?a.hasKernels:u==="Timeline"?c:a.source.length>0||c:!0),p=new _t(t,e==="counts"),d={Source:()=>new(a.inspection?Yt:Gt)(t),Branches:()=>new Pt(t,p),Flame:()=>new Ht(t,p,i),Ops:()=>new At(t,"ops"),Kernels:()=>a.inspection?new qt(t):new At(t,"kernels"),Devices:()=>new Ft(t,i)},m=h.filter(u=>u in d).map(u=>[u,d[u]()]);for(let{name:u,document:b,View:k}of l?zs:[]){let x=a.inspection&&b==="buffers"?0:m.length;a[b]&&m.splice(x,0,[u,new k(t,i)])}l&&s.append(ws(a),xs(t),bs(a)),l&&s.append(...a.panels.map(u=>vt(t,i,u)));let w=m.length?void 0:Te(t),g=h.includes("Timeline")&&new be(t,o,i,w);if(g&&s.append(g.element),m.length){let{element:u,refresh:b}=Ws(t,Object.fromEntries(m),Te(t));p.onChange=b,s.append(u)}l&&s.append(...a.efficiency.map(u=>vt(t,i,u))),s.append(us(t,l,e==="page"),i.element),s.addEventListener("keydown",u=>{let b=u.target.matches("input, select");u.key==="Escape"&&Object.keys(t.selection).length?(_(u),t.select({})):u.key==="Escape"?Hs(n):u.key.toLowerCase()==="f"&&g&&!b&&!X(u)&&(_(u),g.zoomToSelection())})}function di(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||pi(s)}async function pi(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,o=f("div");try{let i=n?new yt(()=>globalThis.nbprofLinks?.get(n)):void 0,a=new Mt(await St(ps(e.textContent??"")),i);r.append(o),Ve(o,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])r.addEventListener(l,()=>a.linkChanged())}catch(i){o.remove(),r.append(rn(i))}}var fi={async render({model:r,el:t}){let e=t.appendChild(f("div"));t.classList.add("nbprof-widget");try{let s=new yt(()=>r),n=new Mt(await St(ye(r.get("_data"))),s),o=()=>n.select(r.get("selection"),s);return Ve(e,n,r.get("_shows")),o(),r.on("change:selection",o),()=>r.off("change:selection",o)}catch(s){e.replaceWith(rn(s))}}};function rn(r){return console.error(r),f("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return fn(mi);})();
