"use strict";var nbprof=(()=>{var qt=Object.defineProperty;var bs=Object.getOwnPropertyDescriptor;var xs=Object.getOwnPropertyNames;var ks=Object.prototype.hasOwnProperty;var ys=(a,t)=>{for(var e in t)qt(a,e,{get:t[e],enumerable:!0})},vs=(a,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of xs(t))!ks.call(a,n)&&n!==e&&qt(a,n,{get:()=>t[n],enumerable:!(s=bs(t,n))||s.enumerable});return a};var $s=a=>vs(qt({},"__esModule",{value:!0}),a);var oi={};ys(oi,{start:()=>si,widget:()=>ii});function d(a,t={},...e){let s=document.createElement(a),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return v(s,...e)}function v(a,...t){return a.replaceChildren(...t.filter(Boolean)),a}function T(a,t,e,s=""){let n=typeof a=="string"&&a.length===1;return d("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},a)}function B(a,t,e){let s=d("select",{"aria-label":a,onchange:e,onkeydown:ke});return v(s,...t.map(n=>d("option",{},n))),{select:s,element:d("label","",a,s)}}function kt(a,t){return d("input",{type:"search",...{placeholder:a,"aria-label":a,spellcheck:"false"},oninput:t,onkeydown:ke})}function ke(a){let t=a.key.length===1&&"acvxyz".includes(a.key.toLowerCase());a.key==="Escape"||a.key==="Enter"&&a.shiftKey||(t||!(a.ctrlKey||a.metaKey))&&a.stopPropagation()}function L(a){a.preventDefault(),a.stopPropagation()}function j(a){return a.ctrlKey||a.metaKey||a.altKey}function R(a){return a.split(/`([^`]+)`/).map((t,e)=>e%2?d("code","",t):t)}function yt(a){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,a()}))}}var pt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:r},[l]=[])=>{o===e&&(t.off("msg:custom",i),l?s(Jt(l)):n(new Error(r??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function Jt(a){return new Uint8Array(a.buffer,a.byteOffset,a.byteLength)}var D=20,Zt=40,_=class{#t=[];#e=[];#s=d("div",{class:"row head",role:"row"});#n=d("div",{class:"body",role:"rowgroup"});#i="";#o=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#d(o)};this.element=d("div",i,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#i]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(i=>i.matches(":focus-within"));v(this.#s,...t.map(Ms)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let i=t*D;if(!(t<0||n<=0)&&(i<s.scrollTop||i+D>s.scrollTop+n)){let o=i<s.scrollTop?i:i+D-n;s.scrollTop=e?i-D*Math.floor(n/D/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/D,this.#e.length);return Math.max(Math.floor(t/Zt)-1,0)*Zt}#l(){let t=this.#r=this.#c(),e=t+3*Zt+Math.ceil(this.element.clientHeight/D),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));v(this.#n,...s.length?s:[d("div","nothing",this.#i)]),this.#n.style.paddingTop=`${t*D}px`,this.#n.style.height=this.#e.length?`${this.#e.length*D}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((i,o)=>{let r={class:this.#t[o].style,role:"gridcell"};return d("div",r,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#o=e,(o||i.detail===2?t.toggle:t.choose)?.())};return d("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||j(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/D)-2,o=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),r={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+i),PageUp:()=>this.#p(e-i),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in r&&(L(t),r[t.key]())}#p(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function Ms({title:a,style:t,meaning:e,sort:s,sorted:n}){return d("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?d("button",{type:"button",onclick:s},a):a)}var ye=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function M(a,t=0){let[e,s]=a.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function S(a){if(Number.isNaN(a))return"unknown";for(let[t,e]of ye.slice(0,-1)){let s=a/e;if(s>=.9995)return`${M(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return a>=.5?`${M(a)} ns`:"0"}function U(a,t,e=a){if(!a)return"0";let[s,n]=ye.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${M(a/n,Math.max(i,0))} ${s}`}function N(a){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=a/e;if(s>=.9995)return`${M(s,s>=9.95?0:1)} ${t}`}return`${M(a)} B`}function P(a,t){let e=t?a/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function G(a,t){return`${M(a)} ${t}${a===1?"":"s"}`}function Qt(a){return Number.isInteger(a)&&Math.abs(a)<1e15?M(a):String(Number(a.toPrecision(4)))}function te(a,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let i=a/n;if(i>=.9995)return`${M(i,i>=9.95?0:1)} ${s}${t}`}return`${M(a)} ${t}`}function I(a,t,e,s=S){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let r=`width:${100*o/e}%;background:${a[i]}`;return d("i",{style:r,title:`${i}: ${s(o)}`})});return d("span","meter",...n)}function st(a){return d("i",{class:"swatch",style:`background:${a}`})}var Ss=.1,Os=200,Es=30,vt=class{#t;#e;#s=new _("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let p=i?.parent;p;p=p.parent)this.#n.set(p.key,!0);let o=n.total[s],r=[],l=[...e.children(n)].reverse(),c=-1;for(let p;p=l.pop();){let f=e.children(p),u=!e.isBottomUp&&p.total[s]>Ss*o&&r.length<Os,g=this.#n.get(p.key)??u;if(p===i&&(c=r.length),r.push(this.#o(p,o,f.length?g:void 0)),g)for(let m=f.length;m--;)l.push(f[m])}let h=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#i(),r,`There are no such events ${h}.`),i&&this.#s.reveal(c)}#i(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:r,kind:l,name:c,library:h,place:p,total:f}=t;return{cells:()=>{let{measure:w,isBottomUp:k,counted:x}=i,{self:y,total:$}=i.amounts(t),O=w==="calls"||w==="count",F=w==="device"?"device":O?"dispatch":f.mainCause,ct=w==="cost"?f.parts:{[F]:f[w]},V=`margin-left:${Math.min(r,Es)*10}px`;return[f.text(w),f[w]>=e/200&&e>0&&P(f[w],e),I(n.profile.data.tones,ct,e,O?M:S),(k?$:y)?.text(w),(n.profile.data.isForeign?y:f).text(l?"count":x),[d("span",{class:s===void 0?"leaf":"twisty",style:V}),(l||h)&&d("span","tag",l||h),p&&!h&&d("span","muted",`${p.label} `),(c!=="<module>"||!p?.code)&&d(p&&!h?"b":"span","",`${c} `),p&&d("span",h?"muted":"",h?p.label:p.code)]]},depth:r,open:s,toggle:()=>{this.#n.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:h?"library":"",marked:i.isMarked(t)}}};var $t=class{#t;#e=new Map;#s=new Map;#n=new Map;#i;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#i=t.sites.whole;e?.described.site.forEach((o,r)=>this.#e.set(o,r));for(let o of this.#e.keys())this.#n.set(o,[]);s.forEach((o,r)=>this.#n.get(o)?.push(r));let[n,i]=[0,0];e?.kernels.site.forEach((o,r)=>{this.#s.set(o,{row:r,op:n,neighbour:i}),n+=e.kernels.ops[r],i+=e.kernels.inputs[r]+e.kernels.consumers[r]})}kernelOf(t){return this.#i[t]}parts(t){return this.#n.get(t)??[]}rank(t){return this.#e.get(this.#i[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,i=this.#s.get(t);if(!e||!i)return;let{kernels:o,ops:r,neighbours:l}=e,{row:c}=i,h=(u,g,m)=>({count:m,shown:Array.from({length:g},(b,w)=>({kernel:l.site[u+w],label:s[l.label[u+w]],value:s[l.value[u+w]]}))}),p=u=>({op:s[r.op[u]],does:s[r.does[u]],shape:s[r.shape[u]],place:n[r.place[u]],share:r.share[u],flops:r.flops[u],bytes:r.bytes[u]}),f=i.neighbour+o.inputs[c];return{flops:o.flops[c],bytes:o.bytes[c],ops:Array.from({length:o.ops[c]},(u,g)=>p(i.op+g)),allOps:o.allOps[c],inputs:h(i.neighbour,o.inputs[c],o.allInputs[c]),consumers:h(f,o.consumers[c],o.allConsumers[c]),hlo:e.hlo[c]}}};var nt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,i)=>({band:s,depth:i,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new $t(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function C(a,t){let e=new Map;for(let s of a){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var As="Also show the frames that only pass a call on",Mt=class{onChange=()=>{};#t;#e=()=>{this.#o.hidden=!this.#n.checked,this.onChange()};#s=B("from",["top down","bottom up"],this.#e);#n=d("input",{type:"checkbox",onchange:this.#e});#i=d("input",{type:"checkbox",onchange:this.#e});#o=d("label",{hidden:!0,title:As},this.#i,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,r=n.filter((h,p)=>s.sites.kind.includes(p)),l=o.unfolded.steps.library.some(h=>i[h]!=="");this.countsOnly=e,this.#a=B("kind",["all",...r],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=B("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#a.element,this.#c.element],...l?[d("label","",this.#n,"library frames"),this.#o]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#n.checked?this.#i.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:o,uncounted:r}=t.totals.amounts,l=this.#a.select.value,c=u=>l==="all"?!(e.sites.nested[u]&&this.measure==="host"):l===e.kind(u),h=e.sitesWhere(u=>c(u)&&(s[u]||n[u]||i[u]||o[u]||r[u])),p=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:p,depth:-1,step:-1,sites:h,total:t.sum(h)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#l,r=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[f,u]of C(t.sites,g=>r[g].at(c))){if(f===void 0)continue;let[g,m]=[s[o.name[f]],s[o.library[f]]],[b,w]=[i[o.kind[f]]??"",n[o.place[f]]],k=`${t.key}/${g} ${b} ${w?.file}:${w?.line}`,x=e.sum(u);h.push({key:k,parent:t,depth:l,step:f,name:g,library:m,kind:b,place:w,sites:u,total:x})}let{measure:p}=this;return h.sort((f,u)=>u.total[p]-f.total[p]||u.total.count-f.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l);if(this.isBottomUp){let r=c=>n[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(r))}}let i=r=>e.profile.data.isForeign||s.kind[r]<0&&(t.library!==""||!s.library[r]),o=t.sites.filter(r=>!n[r].slice(t.depth+1).some(i));return{self:e.sum(o),total:t.total}}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(r=>o?.[r])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(r=>e?.[r]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(l=>i.place(l))),r=o.size===1?[...o][0]:void 0;return t?{name:e,place:r}:{place:s??r}}};var St=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new _(e)),this.note=d("div","hint","These tables are of the whole profile, not of the range."),this.element=d("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([l,c],h,p)=>({title:l,meaning:c,style:h===p.length-1?"code":h?"number":"number strong"})),r=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let p=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:p}});this.#e[i].show(o,r,"")})}};function ve(a){let{tones:t}=a.profile.data,{peaks:e,rows:s,remarks:n}=a.profile.data.efficiency,i=n.map(l=>d("div","hint muted",...R(l)));if(!s.length)return d("section","",...i);let o=(l,c)=>d("tr","",...c.map(h=>d(l,"",h))),r=s.map(({device:l,compute:c,memory:h,share:p,verdict:f,place:u})=>{let g=I(t,{device:Math.min(p,1)},1,()=>P(p,1)),m=T(u.label,u.file,()=>a.toggle({place:u}),"link"),b=d("code",{title:u.code},u.code),w=o("td",[l,c,h,p<0?"":g,f,m,b]);return a.listeners.add(()=>w.classList.toggle("marked",a.isPicked(u))),w});return d("section",{class:"efficiency","aria-label":"Roofline"},d("div","",d("b","","Roofline "),d("span","muted",e)),d("table","",o("th",["device","compute","memory","","bound","line",""]),...r),...i)}var Ot=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(d("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=$e(ft(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",Ts(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function Ts(a){let t=a.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function ft(a){return a[0]==="#"?[1,3,5].map(t=>parseInt(a.slice(t,t+2),16)):(a.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function $e([a,t,e]){return(.299*a+.587*t+.114*e)/255}function Et(a){return $e(a)>.5?"#111":"#fff"}var At=20,Rs=.001,Ns=4e3,Tt=class{#t;#e;#s;#n=d("div","boxes");#i=new Map;#o="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=r=>this.#l(r),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=d("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#i.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:p})=>p[e]&&`${this.#o}/`.startsWith(`${h}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:h}of i)for(let p of t.children(c)){let f=p.total[e]/n.total[e];if(!(f>=Rs)||this.#i.size>=Ns)break;this.#a(p,h,f,s),i.push({parent:p,left:h}),h+=f}let o=!s.total[e],r=d("div","nothing",`Nothing here has any ${e} to draw.`);v(this.#n,...o?[r]:this.#i.values());let l=Math.max(...[...this.#i.keys()].map(({depth:c})=>c));this.#n.style.height=o?"":`${(l+2)*At}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:r,profile:l}=this.#t,{name:c,kind:h,library:p,place:f,total:u,sites:g}=t,m=o?"dispatch":u.cost?u.mainCause:"device",b=l.data.tones[p||!t.parent?"step":m],w=r&&!g.some(O=>r[O]),k=h==="compile"?`compile ${c}`:c,x=!f||p?k:`${f.label} ${f.code||c}`,y=`${u.text(i)} \xB7 ${P(u[i],n.total[i])}`,$=d("div",{class:`box ${w?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*At}px;background:${b};color:${Et(ft(b))}`,onclick:O=>this.#c(t,O.detail===2),onpointermove:O=>this.#s.show(O,d("b","",`${h||p} ${c}`),f&&d("code","",`${f.label} ${f.code}`),`${i} ${y}`,d("span","muted","Double-click to zoom"))},s>.015&&d("span","",`${p&&`${p}: `}${x}  ${u.text(i)}`));this.#i.set(t,$)}#c(t,e){this.#r=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(j(t)||t.shiftKey)return;let e=[...this.#i.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;L(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[r,{scrollTop:l,clientHeight:c}]=[(o.depth+1)*At,this.element];this.element.scrollTop=Math.min(Math.max(l,r+At-c),r)}};function ee(a){let t=d("span","chips"),e=(s,n)=>{let i=()=>a.select({...a.selection,...n});return T(d("span","",s),"Clear this (Esc)",i,"chip")};return a.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=a,[r,l]=n??[0,0],c=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],h=`${S(l-r)} from ${U(r,(l-r)/100)}`;v(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function Me(a,t){let e=d("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${a.detail} ${a.kernel?.isLinked}`;o!==s&&v(e,...Ls(a)),s=o};a.listeners.add(n),n();let i=t?a.profile.data.notes:[];return d("footer","",...i.map(o=>d("div","",...R(o))),e)}function Ls(a){let{leftOut:t}=a.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return a.detail==="waiting"&&a.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:a.detail==="done"||!a.kernel?[e]:!a.detail&&a.kernel.isLinked?[e,T("Load the rest","Zooming in does this too",()=>{a.askForDetail()},"link")]:[e,...R('For all of it, run the cell again or use `p.save("report.html")`.')]}function Oe({wall:a,counts:t}){return d("header","",d("b","wall",S(a)),d("span","muted",t.join(" \xB7 ")))}function Ee({wall:a,causes:t,tones:e}){if(!a||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:r})=>d("span",{title:r,class:o?"":"muted"},st(e[i]),`${i} ${S(o)} `,o>0&&d("span","muted",P(o,a))));return d("section","split",I(e,s,a),d("div","legend",...n))}function Ae(a){let{findings:t,otherFindings:e,verdict:s}=a.profile.data;return d("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>Ps(a,n,i+1)),e&&d("p","muted",...R(e)),s&&d("p",`verdict ${s.isHealthy?"healthy":""}`,d("b","",`${s.title} `),...R(s.text)))}function Ps(a,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...r]},l){let c=d("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),h=p=>{if(p.target.matches(".link"))return;let f=c.open&&a.isPicked(o);c.open&&!f&&p.preventDefault(),a.pick(f?{}:{place:o})};return a.listeners.add(()=>c.classList.toggle("marked",a.isPicked(o))),v(c,d("summary",{onclick:h},d("span","title",`${l}. `,...R(t)),d("span","worth",n),Se(a,o)),d("div","explanation",o.code&&d("div","",d("code","",o.code)),e&&d("div","",...R(e)),s&&d("div","",d("b","","Fix: "),...R(s)),r.length>0&&d("div","muted","See also",...r.map(p=>Se(a,p)))))}function Se(a,t){return T(t.label,t.code||t.file,()=>a.toggle({place:t}),"link")}var Te=`.buffers .needs {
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
`;var _s=1.14,Re=20,Rt=class{at=0;#t;#e=1;#s=se("path",{class:"picked"});#n=d("div","position");#i=d("div","phases");#o;#r;constructor(t,e,s){this.#r=s,this.#o=d("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=d("div","schedule",this.#o,this.#i)}draw(t,e,s,n){this.#t=t;let i=t.positions.length,o=Array.from(t.positions,()=>0),r=t.levels.map(p=>o=o.map((f,u)=>f+p[u]));this.#e=_s*Math.max(e,o[t.peak],1);let l=r.map((p,f)=>se("path",{d:this.#c(p),fill:s[f].colour})),c={viewBox:`0 0 ${i} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;v(this.#o,v(se("svg",c),...l.reverse(),this.#s),d("div",{class:"total",style:h},N(e)),this.#n),this.#o.ariaValueMax=`${t.count}`,v(this.#i,...Cs(t,n).map(({name:p,length:f})=>d("span",{style:`width:${100*f/i}%`,title:p},p))),this.#a(t.peak)}mark(t){this.#s.setAttribute("d",t?this.#c(t):""),this.#o.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#n.style.left=`${100*(this.at+.5)/e.length}%`,this.#o.ariaValueNow=`${e[this.at]+1}`,this.#o.ariaValueText=`op ${M(e[this.at]+1)} of ${M(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#o.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-Re,PageDown:Re},Home:-1/0,End:1/0}[t.key];s===void 0||j(t)||(L(t),this.move(this.at+s))}};function Cs({phase:a},t){let e=Array.from(a,i=>t[i].replace("recomputed","backward")),s=Math.ceil(e.length/16),n=[];return e.forEach((i,o)=>{let r=e.slice(Math.max(o-s,0),o+s+1).filter(Boolean),c=2*r.filter(p=>p==="backward").length>r.length?"backward":n.length>1?"":"forward",h=n.at(-1);h?.name===c?h.length++:n.push({name:c,length:1})}),n.length>1?n:[]}function se(a,t){let e=document.createElementNS("http://www.w3.org/2000/svg",a);for(let[s,n]of Object.entries(t))e.setAttribute(s,n);return e}var[Bs,Ne,Fs]=[0,1,4],zs=4,Ks=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],Nt=class{#t=B("program",[],()=>this.update({}));#e=B("group by",["line","layer","nothing"],()=>this.#u());#s=T("Peak","Go back to the peak",()=>this.#h.move(this.#p?.peak??0));#n=d("div","needs");#i=d("div","legend");#o=d("div");#r=new _("Buffers","treegrid");#a=new Set;#c;#l;#h;constructor(t,e){this.#l=t,this.#h=new Rt(e,n=>this.#O(n),()=>this.#u()),this.controls=[this.#t.element,this.#e.element,this.#s];let s=[this.#n,this.#h.element,this.#i,this.#r.element];this.element=d("div","buffers",...s,this.#o)}get#d(){return this.#l.profile.data}get#p(){return this.#c?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:i}=this.#t;if(n.length!==s.length){let l=s.map(c=>d("option",{},`${c.name} (${N(c.total)})`));v(n,...l)}i.hidden=s.length<2;let o=t&&e!==this;if(o&&!this.#m(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#m(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#c&&this.#v(s[n.selectedIndex]),this.#$(o);let r=this.#u();o&&this.#r.reveal(r.findIndex(l=>l.marked)),this.#l.askForDetail()}#v(t){let{plan:e,total:s,headline:n,remarks:i}=this.#c=t;v(this.#n,n),v(this.#o,...i.map(o=>d("div","hint",...R(o)))),this.#h.element.hidden=this.#i.hidden=this.#r.element.hidden=!e,e&&this.#h.draw(e,s,this.#f,this.#d.strings)}#$(t){let e=this.#p,s=this.#m(e);if(!e||!s.length)return this.#h.mark(void 0);let n=Array.from(e.positions,(i,o)=>it(e,ne(e,o,s)));this.#h.mark(n),t&&!n[this.#h.at]&&this.#h.move(n.indexOf(Math.max(...n)))}#m(t){if(!t||!this.#l.hasLine)return[];let{places:e}=this.#d;return[...t.place.keys()].filter(s=>this.#l.isPicked(e[t.place[s]]))}#u(){let[t,{at:e}]=[this.#p,this.#h];if(!t)return[];this.#s.disabled=e===t.peak;let s=this.#f.map(({name:r},l)=>t.levels[l].some(Boolean)&&d("span","",this.#y(l),`${r} ${N(t.levels[l][e])}`));v(this.#i,d("b","",this.#x(t,e)),...s);let n=ne(t,e),i=this.#e.select.value==="nothing"?n.map(r=>this.#g(t,r,0)):this.#M(t,n).flatMap(r=>this.#S(t,r)),o=Le(t,e)-it(t,n);if(o>=1){let r=()=>[...this.#b(o),"","","smaller buffers","",""];i.push({cells:r,style:"muted"})}return this.#r.show(Ks,i,"Nothing is held here."),i}#M(t,e){let{places:s,strings:n}=this.#d,i=this.#e.select.value==="line",o=new Map;for(let r of e){let[l,c]=[s[t.place[r]],n[t.scope[r]]],h={key:`layer ${c}`,name:c||"(in no layer)"};t.band[r]===Bs?h={key:"arguments",name:"arguments"}:i&&(h={key:`line ${l?.file}:${l?.line}`,place:l}),o.has(h.key)||o.set(h.key,{...h,buffers:[]}),o.get(h.key)?.buffers.push(r)}return[...o.values()].sort((r,l)=>it(t,l.buffers)-it(t,r.buffers))}#S(t,{key:e,name:s,place:n,buffers:i}){let o=this.#a.has(e),r=()=>{this.#a.delete(e)||this.#a.add(e),this.#u()},l=f=>this.#l.isPicked(this.#d.places[t.place[f]]),c=()=>{let f=s??(n?.code||"(no source)"),u=d("span","muted",`  ${G(i.length,"buffer")}`),g=i.map(m=>this.#d.strings[t.scope[m]]);return[...this.#w(t,i),[d("span","twisty"),d("span",{title:f},f),u],s?"":js(g),n?.label]},h=n?()=>this.#l.toggle({place:n},this):r,p=o?i.map(f=>this.#g(t,f,1)):[];return[{cells:c,depth:0,open:o,toggle:r,choose:h,marked:i.some(l)},...p]}#g(t,e,s){let{places:n,strings:i}=this.#d,o=n[t.place[e]];return{cells:()=>{let[c,h]=[i[t.madeIn[e]],i[t.scope[e]]],p=t.band[e]===Fs?"not written yet":c!=="forward"&&c,f=s?[d("span","leaf"),d("span","leaf")]:[];return[...this.#w(t,[e]),[...f,`${this.#k(t,e)} `,p&&d("span","tag",p)],d("span",{title:h},h),o&&d("span",{title:o.code},`${t.inferred[e]?"~":""}${o.label}`)]},depth:s,choose:o&&(()=>this.#l.toggle({place:o},this)),marked:this.#l.isPicked(o)}}#w(t,e){let s=r=>e.filter(l=>t.band[l]===r),n=this.#f.map((r,l)=>it(t,s(l))),i=this.#f.map(({colour:r},l)=>{let c=`width:${100*n[l]/(this.#c?.total||1)}%;background:${r}`;return n[l]>0&&d("i",{style:c})});return[...e.some(r=>!Number.isNaN(t.bytes[r]))?this.#b(it(t,e)):["unknown",""],d("div","meter",...i),n[Ne]?N(n[Ne]):""]}#b(t){return[N(t),P(t,this.#c?.total??0)]}#O(t){let e=this.#p;if(!e)return[];let s=ne(e,t).slice(0,zs);return[d("b","",this.#x(e,t)),...s.map(n=>{let i=d("span","muted",this.#d.places[e.place[n]]?.label),o=`${N(e.bytes[n])} ${this.#k(e,n)} `;return d("span","",this.#y(e.band[n]),o,i)})]}#x(t,e){let s=`op ${M(t.positions[e]+1)} of ${M(t.count)}`;return`${N(Le(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#k(t,e){return`${this.#d.strings[t.shape[e]]} ${this.#d.strings[t.op[e]]}`}#y(t){return st(this.#f[t].colour)}};function ne(a,t,e=[...a.first.keys()]){let s=a.positions[t];return e.filter(n=>a.first[n]<=s&&s<=a.last[n]).sort((n,i)=>(a.bytes[i]||0)-(a.bytes[n]||0))}function Le(a,t){return a.levels.reduce((e,s)=>e+s[t],0)}function it(a,t){return t.reduce((e,s)=>e+(a.bytes[s]||0),0)}function js(a){let[t,...e]=new Set(a.filter(Boolean));return e.length?`${t} and ${M(e.length)} more`:t}var Pe="";var Lt=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ie=`.row > .code.described {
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
`;var _e="";var Pt=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ce=`.loops .row > .share {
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
`;var Gs=.1,Xs=20,Vs={time:"number strong",share:"share","a pass":"number optional"},It=class{#t;#e=new _("Loops","treegrid");#s=d("div","hint");#n=new Map;controls=[];element=d("div","loops",this.#e.element,this.#s);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#i(s.rows),o=t.pick&&t.origin!==this?n.find(({row:g})=>this.#r(g)):void 0;for(let g=o?.parent;g;g=g.parent)this.#n.set(g.key,!0);let r=[],l=n.filter(({parent:g})=>!g).reverse();for(let g;g=l.pop();)r.push(g),this.#o(g,n[0])&&l.push(...[...g.children].reverse());let c=Object.entries(s.meanings).map(([g,m])=>({title:g,meaning:m,style:Vs[g]??`number ${g}`})),h=c.findIndex(({title:g})=>g==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let p=r.map(g=>this.#a(g,this.#o(g,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],p,"There are no loops."),o&&this.#e.reveal(r.indexOf(o));let f=e.range?["Loops are summed over the whole profile, not the range."]:[],u=[...s.remarks,...f];v(this.#s,...u.map(g=>d("div","",...R(g))))}#i(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(i=>{let o=n[i.depth-1],r=[o?.key,s[i.place]?.label,e[i.detail]].join(),l=o?o.weight*i.share:1,c={row:i,key:r,weight:l,parent:o,children:[]};return o?.children.push(c),n[i.depth]=c})}#o(t,e){let{row:s,parent:n,weight:i,key:o}=t,r=(n?i:s.share)>Gs||t===e;return this.#n.get(o)??(s.what==="loop"&&r)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:i}=e.selection;return i!==void 0?t.kernel>0&&s[t.kernel]===i:t.what!=="op"&&e.isPicked(n[t.place])}#a({row:t,key:e,children:s},n,i){let o=this.#t,{strings:r,places:l,tones:c}=o.profile.data,h=l[t.place],p=s.length?n:void 0,f=t.what==="op"&&r[t.kernel]||void 0,u=()=>{let m=R(r[t.text]),b=t.tags.map($=>d("span","tag",$)),w=h&&d("span","muted",`${h.label} `),k={loop:()=>[d("b","",...m," "),...b,w,h?.code],line:()=>h?[w,h.code]:[d("span","muted","no line")],op:()=>[...m," ",...b,d("span","muted",r[t.detail])],rest:()=>[d("span","muted",...m)]}[t.what](),x=`margin-left:${Math.min(t.depth,Xs)*12}px`,y=[r[t.text],r[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,i),I(c,{device:Math.min(t.share,1)},1,$=>P($,1)),...t.cells.slice(i),[d("span",{class:p===void 0?"leaf":"twisty",style:x}),d("span",{title:y},...k)]]},g=()=>{this.#n.set(e,!n),this.update({})};return{cells:u,style:`is-${t.what}`,depth:t.depth,open:p,toggle:p===void 0?void 0:g,marked:this.#r(t),choose:h||f?()=>o.toggle({place:h,name:f},this):void 0}}};var Be="";var qs=4,Js="(outside your code)",Zs=[{title:"work",style:"number strong",meaning:"Over the whole profile, with sleeps and I/O. It is not part of the wall time."},{title:"idle",style:"number",meaning:"Blocked on a queue, a lock or another thread. ~ is estimated."},{title:"",style:"bar"},{title:"total",style:"number optional",meaning:"With the work of all that the line called"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"thread and line",style:"code"}],_t=class{#t;#e=new _("Threads","treegrid");#s=new Map;controls=[];element=this.#e.element;constructor(t){this.#t=t}update(t){let e=this.#t,{places:s,threads:n}=e.profile.data;if(!n)return;n.isPartial&&e.askForDetail();let i=n.waits.filter(({place:p})=>e.isPicked(s[p])),o=new Set(i.flatMap(({targets:p})=>p.map(({place:f})=>f))),r=({place:p})=>p>=0&&(o.has(p)||e.isPicked(s[p])),l=Math.max(...n.threads.map(({work:p,idle:f})=>p+f)),c=t.pick&&t.origin!==this,h=n.threads.flatMap((p,f)=>{c&&p.lines.some(r)&&this.#s.set(p.name,!0);let u=this.#s.get(p.name)??f<qs,g=u?p.lines:[];return[this.#n(p,u,l),...g.map(m=>({...this.#i(m,l),marked:r(m)}))]});h.push(...this.#o(n.waits)),this.#e.show(Zs,h,"No other thread worked."),c&&this.#e.reveal(h.findIndex(({marked:p})=>p))}#n({name:t,work:e,idle:s,isEstimate:n,lines:i},o,r){let l=()=>{this.#s.set(t,!o),this.update({})},c={};for(let[p,f]of i.flatMap(u=>Object.entries(u.parts)))c[p]=(c[p]??0)+f;let h=i.reduce((p,f)=>p+f.calls,0);return{style:"file",depth:0,open:o,toggle:l,choose:l,cells:()=>[ot(e,n),ot(s,!0),this.#r(c,s,r),"",h>0&&M(h),[d("span","twisty"),d("b",{title:t},t)]]}}#i(t,e){let s=this.#t,{places:n,strings:i}=s.profile.data,[o,r]=[n[t.place],i[t.function]],l=Object.values(t.parts).reduce((c,h)=>c+h,0);return{depth:1,choose:o&&(()=>s.toggle({place:o},this)),cells:()=>[ot(l,t.isEstimate),ot(t.idle,!0),this.#r(t.parts,t.idle,e),d("span",t.total>1.01*l?"":"muted",ot(t.total,t.isEstimate)),t.calls>0&&M(t.calls),[d("span","leaf"),...ie(o),r&&d("span","muted",`  ${r}`)]]}}#o(t){let e=this.#t,{places:s}=e.profile.data,n=(r,l,c,h)=>({depth:r,style:r?"":"file",marked:e.isPicked(h),choose:h&&(()=>e.toggle({place:h},this)),cells:()=>["",ot(l,!0),"","","",[d("span","leaf"),...c]]}),i=t.flatMap(({place:r,time:l,targets:c})=>[n(1,l,ie(s[r]),s[r]),...c.map(h=>n(2,h.time,Qs(h,s),s[h.place]))]),o=t.reduce((r,l)=>r+l.time,0);return i.length?[n(0,o,[d("b","","Waits of the profiled thread")]),...i]:[]}#r(t,e,s){let{tones:n}=this.#t.profile.data;return I({...n,idle:"var(--rule)"},{...t,idle:e},s)}};function Qs({what:a,place:t},e){let s=e[t];return[d("span","muted",`  \u2514 ${a}${s?": ":""}`),...s?ie(s):[]]}function ie(a){return a?[d("span","muted",`${a.label} `),d("span",{title:a.code},a.code)]:[d("span","muted",Js)]}function ot(a,t){return a>0&&(t?"~":"")+S(a)}var Fe=[Ie,Ce,_e,Te,Pe,Be],ze=[{name:"Loops",document:"loops",View:It},{name:"Layers",document:"layers",View:Pt},{name:"Buffers",document:"buffers",View:Nt},{name:"Compiles",document:"compiles",View:Lt},{name:"Threads",document:"threads",View:_t}];function Ke(a,t){return a.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:o,remarks:r})=>{let l=[...Object.entries(i),["line",""],["",""]],c=d("tr","",...l.map(([h,p])=>d("th",{title:p},h)));return d("section",{class:"panel","aria-label":e},d("div","",d("b","",`${e} `),d("span","muted",s)),n.length>0&&d("div","chart",...n.map(h=>tn(a,t,h))),o.length>0&&d("table","",c,...o.map(h=>en(a,h))),...r.map(h=>d("div","hint",...R(h))))})}function tn(a,t,{height:e,tone:s,label:n,start_ns:i,end_ns:o}){let r=()=>a.range?.[0]===i&&a.range[1]===o,l=`height:${100*e}%;background:${a.profile.data.tones[s]}`,c=d("span",{role:"img","aria-label":n,onclick:()=>a.selectRange(r()?void 0:[i,o]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},d("i",{style:l}));return a.listeners.add(()=>c.classList.toggle("marked",r())),c}function en(a,{numbers:t,text:e,place:s}){let n=s?.line?T(s.label,s.file,()=>a.toggle({place:s}),"link"):s&&d("span","link muted",s.label),i=d("tr",s?"":"muted",...t.map(o=>d("td","",o)),d("td","",...R(e)),d("td","",n),d("td","",d("code",{title:s?.code},s?.code)));return a.listeners.add(()=>i.classList.toggle("marked",a.isPicked(s??void 0))),i}var De=42,sn=4,je="http://www.w3.org/2000/svg";function He(a,t,{inputs:e,consumers:s},n){let i=d("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),o=r=>{let[l,c]=[e,s].map(({shown:p,count:f})=>{let u=f>r+1?p.slice(0,r):p,g=u.map(w=>nn(a,w,n)),m=`${M(f-u.length)} more`,b=()=>{o(1/0),t.focus({preventScroll:!0})};return u.length<p.length?g.push(T(m,"Show them",b,"node rest")):u.length<f&&g.push(d("span","node rest",m)),g}),h=De*Math.max(l.length,c.length,1);v(i,d("div",{class:"side",role:"group","aria-label":"Inputs"},...l),We(l.length,h,!0),d("div","side",t),We(c.length,h,!1),d("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return o(sn),i}function nn({profile:a},{kernel:t,label:e,value:s},n){let[i]=a.kernels.parts(t),o=i===void 0?void 0:a.place(i),r=[s,o?.label].filter(Boolean).join(" \xB7 "),l=[d("span","",e),d("span","muted",r)];if(i===void 0)return d("span",{class:"node",title:e},...l);let c=[e,a.text("name",i),o?.code].filter(Boolean).join(`
`);return d("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function We(a,t,e){let s=Array.from({length:a},(o,r)=>{let l=t/2+(r-(a-1)/2)*De,[c,h]=e?[l,t/2]:[t/2,l];return`M0 ${c}C14 ${c} 8 ${h} 22 ${h}h6m-4 -3l4 3l-4 3`}),n=document.createElementNS(je,"svg");return n.appendChild(document.createElementNS(je,"path")).setAttribute("d",s.join("")),n.setAttribute("height",`${t}`),n.ariaHidden="true",n}var oe=8,Ct=class{element=d("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#s=d("pre",{tabindex:0});#n=d("details","",d("summary","","HLO"),this.#s);#i=[];constructor(t,e){this.#t=t,this.#e=e}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),i=[t,s,e.totals,e.selection.file,e.selection.line];if(i.every((m,b)=>m===this.#i[b]))return;if(this.#i=i,this.element.hidden=!n.length,!n.length)return void v(this.element);let o=this.element.matches(":focus-within"),[r,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(r),s.text("name",r)],p=[d("span","",c),d("span","muted",h)],f=d("span",{class:"node centre",tabindex:-1,title:c},...p),u=e.sum(n,!1).device;this.#s.textContent=l?.hlo??"",v(this.element,this.#r(n,l),this.#a(t,n),l&&He(e,f,l,this.#e),l&&this.#l(t,l.ops,l.allOps,u),l?this.#n:d("div","nothing",...R(this.#o()))),o&&f.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps)&&e.askForDetail()}#o(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#r(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),i=["name","program","scope","phase"],o=n.text("count"),r=[n.device>0&&n.text("device"),o&&(o==="unknown"?"runs not counted":`${o} ${o==="1"?"run":"runs"}`),e&&e.flops>0&&`${te(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${N(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return d("div","heading",d("b","",s.label(t[0])),d("span","muted",l(i.map(c=>s.text(c,t[0])))),d("div","",l(r)))}#a(t,e){let{profile:s}=this.#t,n=[...C(e,r=>s.place(r))].map(([r,l])=>({place:r,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:r,share:l})=>r&&l>0).sort((r,l)=>l.share-r.share);if(n.length<2)return;let i=n.slice(0,oe).map(({place:r,share:l})=>d("span","",this.#c(t,r),`~${P(l,1)}`)),o=n.length>oe&&`and ${n.length-oe} more`;return d("div","sharers",d("span","muted","Shared by"),...i,o)}#c(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&T(e.label,e.code,()=>this.#e(t,e),s)}#l(t,e,s,n){let{tones:i}=this.#t.profile.data,o=(m,b)=>Number.isNaN(m)?"unknown":m?b(m):"",r=m=>P(m,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:m})=>o(m*n,b=>`~${S(b)}`)],n>0&&s>1&&["","optional","",m=>I(i,{device:m.share},1,r)],["FLOPs/run","figure","In one run",m=>o(m.flops,b=>te(b,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",m=>o(m.bytes,N)],[s>1?`${M(s)} ops`:"op","code","",({op:m,does:b})=>[m,b&&d("span","muted",`  ${b}`)]],["shape","code shape","",({shape:m})=>d("span",{title:m},m)],["line","code last","",({place:m})=>[this.#c(t,m),m?.code]]].filter(m=>m!==!1),p=h.map(([m,b,w])=>d("th",{class:b,title:w},m)),f=e.map(m=>d("tr","",...h.map(([,b,,w])=>d("td",b,...[w(m)].flat())))),u=s>e.length&&`These are the costliest of its ${M(s)} ops.`,g=d("table","",d("thead","",d("tr","",...p)),d("tbody","",...f));return d("div","",d("div",{class:"ops",tabindex:0},g),u&&d("div","hint",u))}};var re=6,rt=class{#t;#e;#s;#n;#i=-1;#o=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#s=new Ct(t,(s,n)=>this.#p(s,n,this)),this.element=this.#s.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:i,matches:o}=s;if(t.pick||this.#r&&!o){let r=p=>i.name===void 0?!e&&s.isPicked(n.place(p)):o?.[p]&&n.text("name",p)===i.name,l=this.#l(n.sitesWhere(r)),c=([p])=>n.kernels.kernelOf(p)===this.#i,h=i.name!==void 0&&l.find(c)||l[0]||[];this.#d(h.find(p=>s.isPicked(n.place(p)))??h.at(0))}this.#r=!!o,this.#s.show(this.#i)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(r=>s.hasGraph(r)))return{mark:()=>d("span","leaf")};let n=this.#h(t),i=()=>{this.#d(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},o=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:i,mark:()=>d("span",{class:"twisty",title:o})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,i=this.#l(e),o=([u])=>n.kernels.kernelOf(u)===this.#i,r=(u,g)=>this.#o||i.length<=re+1||g<re||o(u),l=i.filter(r).map(u=>({style:`kernel-row ${o(u)?"shown":""}`,cells:()=>s(u,this.#c(u)),choose:()=>this.#p(n.kernels.kernelOf(u[0]),t,this.#e)})),c=i.filter((u,g)=>!r(u,g)),h=()=>{this.#o=!0,this.#e.update({})},p=d("span","link",G(c.length,"smaller kernel")),f={style:"kernel-row",cells:()=>s(c.flat(),[p]),choose:h};return c.length?[...l,f]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#i!==this.#a){let n=({style:o},r)=>r<=s+re&&o?.includes("kernel-row"),i=!e[s-1]?.style?.includes("kernel-row");t.reveal(i?e.findLastIndex(n):s,!1)}this.#a=this.#i}#c(t){let{profile:e}=this.#t,[s]=t,i=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),o=e.text("phase",s),r=[e.text("name",s),e.text("scope",s)];return[e.label(s),o&&o!=="forward"&&d("span","tag",o),i&&d("span",{class:"tag",title:"Other lines have ops in it"},"shared"),d("span","muted",`  ${r.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(i=>s.hasGraph(i));return[...C(n,i=>s.kernelOf(i)).values()].map(i=>({sites:i,time:e.sum(i).device})).sort((i,o)=>o.time-i.time||s.rank(i.sites[0])-s.rank(o.sites[0])).map(({sites:i})=>i)}#h(t){return t?.file===this.#n?.file&&t?.line===this.#n?.line}#d(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#o&&=this.#h(s),this.#n=s,this.#i=t===void 0?-1:e.kernels.kernelOf(t)}#p(t,e,s){let{profile:n}=this.#t,i=n.kernels.parts(t),[o]=i,r=e??n.place(o),l=h=>n.place(h)?.file===r?.file&&n.place(h)?.line===r?.line,c=i.some(l)?n.text("name",o):void 0;this.#i=t,this.#t.pick({place:r,name:c},s),this.#e.update({pick:!0,origin:s})}};var on=15,rn=.01,Bt=class{#t;#e=new _("Source");#s=B("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;#i;controls=[this.#s.element];constructor(t){this.#t=t,this.#i=new rt(t,this),this.element=d("div","",this.#e.element,this.#i.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#i.follow(t);let n=this.#r(),i=n.flatMap(({lines:w})=>w),o=({own:w})=>Math.max(w.cost,s?w.device:0),r=i.filter(({total:w})=>!w.isEmpty);r.sort((w,k)=>o(k)-o(w));let l=r.length?o(r[0]):0,{select:c}=this.#s;this.#n&&i.length+n.length>on&&(c.value="costly lines");let h=c.value==="lines by cost",p=s?[]:e.profile.data.findings.map(({places:w})=>w[0]),f=w=>c.value==="all lines"||Math.max(w.total.cost,o(w))>=rn*e.totals.time||w===r[0]&&o(w)>0||p.some(({file:k,line:x})=>k===w.file&&x===w.row.line)||this.#o(w),u=n.map(({file:w,lines:k})=>({file:w,lines:an(k,f)})).filter(({lines:w})=>w.length),g=new Map,m=w=>{let k=this.#a(w,l,h);g.set(w,k);let x=s?[]:w.row.beneath.map(y=>dn(y,w));return[k,...this.#c(w,l),...x]},b=h?r.flatMap(m):u.flatMap(({file:w,lines:k})=>[hn(w),...k.flatMap((x,y)=>{let $=y>0&&x.row.line>k[y-1].row.line+1;return m(x).map((O,F)=>$&&!F?cn(O,"skips"):O)})]);if(this.#e.show(ln(s,h),b,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let w=[...r,...i].find(x=>g.get(x)?.marked)??r[0],k=g.get(w);k&&(k.marked||!t.pick)&&this.#e.reveal(b.indexOf(k))}this.#i.reveal(this.#e,b),this.#n=!1}#o({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#r(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=C(i,c=>e.sites.place[c]),r=i.flatMap(c=>{let h=[...n[c].map(p=>s.place[p]),e.sites.place[c]];return[...new Set(h)].map(p=>({place:p,site:c}))}),l=C(r,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(p=>{let[f,u]=p.place<0?[]:[o.get(p.place),l.get(p.place)],g=t.sum(u?.map(({site:m})=>m)??[]);return{file:c,row:p,sites:f??[],own:t.sum(f??[]),total:g}})}))}#a(t,e,s){let{file:n,row:i,own:o,total:r}=t,l=this.#t,{totals:c}=l,{places:h,tones:p}=l.profile.data,f=h[i.place],u=c.isRange&&o.device>o.cost?{device:o.device}:o.parts,g=()=>i.tokens.map(([w,k])=>w?d("span",w,k):k),{mark:m,...b}=this.#i.opener({file:n,line:i.line},t.sites);return{...b,style:r.isEmpty?"idle":o.cost>=c.time/10?"hot":"",marked:this.#o(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=c.time/200&&P(o.cost,c.time),!o.isEmpty&&I(p,u,e),d("span",r.cost>1.01*o.cost?"":"muted",r.text("cost")),o.text("device"),o.text("calls"),s?f?.label:`${i.line||""}`,[m(),d("span",{title:f?.code},...g())]]}}#c({file:t,row:e,sites:s},n){let i=this.#t,{isRange:o,time:r}=i.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#i.rows({file:t,line:e.line},s,(c,h)=>{let p=i.sum(c),f=o?{device:p.device}:p.parts,u=p.cost>=r/200&&P(p.cost,r),g=I(i.profile.data.tones,f,n);return[p.text("cost"),u,g,"",p.text("device"),"","",[l,...h]]})}};function an(a,t){let e=[],s=0;for(let n of a.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function ln(a,t){return[{...a?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function cn(a,t){return Object.assign(a,{style:`${a.style} ${t}`})}function hn(a){let t=Math.max(a.lastIndexOf("/"),a.lastIndexOf("\\"))+1,e=[d("b","",a.slice(t)),d("span","muted",`  ${a.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function dn({depth:a,name:t,where:e,total:s},n){let i=n.own.text("cost").startsWith("~")?"~":"",o=[`${"  ".repeat(a+2)}\u2514 ${t}`,d("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",i+S(s),"","","",o]}}var Ue=`:host {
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
`;var ae=.1,fn=["python","compile","dispatch","transfer"];function Ge({data:a}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:a.sites,time:a.wall,...t}}var Ft=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#s=!1;#n=!1;#i=!1;#o=!1;#r;constructor(t,e,s,n){let{amounts:i}=this.#r=e,o=0;for(let r of s){for(let p of fn)this.parts[p]+=i[p][r];this.parts.host+=i.unsplit[r];let l=e.isRange&&!t.data.isForeign;this.parts[l?"wait":"device"]+=i.waited[r],t.sites.nested[r]?o+=i.host[r]:this.host+=i.host[r];let c=t.kind(r);this.device+=i.device[r],this.calls+=c==="op"?i.count[r]:0,this.count+=i.count[r],this.bytes+=i.bytes[r];let h=n?t.sites.shared[r]:0;this.#t+=i.inferred[r]+h*i.waited[r],this.#e+=i.rough[r]+h*i.device[r],this.#s||=i.unseen[r]>0,this.#n||=i.uncounted[r]>0,this.#i||=i.extrapolated[r]>0,this.#o||=c==="kernel"}this.host||=o,this.cost=Object.values(this.parts).reduce((r,l)=>r+l),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],i=t==="count"||t==="bytes",o=i?this.#n:t==="device"&&this.#s;if(!n)return o?"unknown":"";let r={cost:e||this.#t>ae*n,host:e,device:o||this.#e>ae*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#i,bytes:this.#i}[t];return((t==="device"||i&&this.#o)&&s||i&&o?"\u2265":r?"~":"")+(t==="bytes"?N:i||t==="calls"?M:S)(n)}};function Xe(a,{amounts:t,isRough:e},s,n){let[i,o,r,l,c,h]=[1/0,-1/0,0,0,0,0];for(let f of s){let u=n==="kernel"?t.runs[f]:t.host[f];r+=u,a.kind(f)===n&&(l+=t.events[f],c+=t.roughRuns[f],t.events[f]?a.sites.shortest[f]<0?i=o=NaN:(i=Math.min(i,a.sites.shortest[f]),o=Math.max(o,a.sites.longest[f])):h+=u)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let p=n==="kernel"?c>ae*r:e;return[i,o]=[i+h/l,o+h/l],{min:i,mean:r/l,max:o,events:l,isEstimate:p}}var Ve={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},un={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},ut=class{#t;#e;#s;#n=()=>this.update({});#i=kt("Filter",this.#n);#o;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new _(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),o=Object.keys(Ve[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#o=B("kind",e==="ops"?l:["kernel"],this.#n),this.#r=B("group by",o,this.#n),this.#a=e==="kernels"?new rt(t,this):void 0,this.element=d("div","",this.#s.element,this.#a?.element),this.controls=[this.#r.element,this.#i],e==="ops"&&i.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=Ve[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let i=this.#h(s,n),o=i.find(({heading:f,value:u})=>u&&f.title===this.#c.title),{value:r=()=>0,heading:l}=o??i[0],c=!o||this.#c.descending;n.sort((f,u)=>yn(r(f),r(u),c));let h=i.map(({heading:f,value:u})=>{let{title:g}=f;return{...f,sort:u&&(()=>{let w=!f.style.includes("number");this.#c={title:g,descending:f===l?!c:!w},this.update({})}),sorted:f===l?c?"descending":"ascending":void 0}}),p=n.map(f=>({cells:()=>i.map(({cell:u})=>u(f)),marked:f.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#d(s,f),this)}));this.#s.show(h,p,this.#p()),t.pick&&t.origin!==this&&this.#s.reveal(p.findIndex(f=>f.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#o.select.value,o=[i,...i==="op"?["kernel"]:[]].map(m=>n.indexOf(m)),{listed:r,send:l,launcher:c,kind:h}=s.sites,p=m=>i==="op"&&l[m]?c[m]:m,f=s.sitesWhere(m=>r[p(m)]&&o.includes(h[p(m)])),u=this.#i.value.toLowerCase().split(/\s+/);return[...C(f,m=>t.map(b=>Ye(s,b,p(m))).join()).values()].map(m=>({sites:m,sum:e.sum(m,t.includes("place")),each:Xe(s,e.totals,m,i),texts:kn(s,t,p(m[0]))})).filter(({sum:m})=>!m.isEmpty).filter(({texts:m})=>u.every(b=>m.join(" ").toLowerCase().includes(b)))}#h(t,e){let{profile:s,totals:n}=this.#t,i=this.#o.select.value,{isForeign:o}=s.data,r=o&&!n.isRange?wn:{},l=!o&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",h=i==="op"?"calls":"count",p=e.reduce((b,{sum:w})=>Math.max(b,w[c]),0),f=(b,w="number")=>({heading:{title:b,style:w,meaning:gn[b],...r[b]},value:({sum:k})=>k.text(b)==="unknown"?NaN:k[b],cell:({sum:k})=>k.text(b)}),u=b=>({heading:{title:b,style:"number optional",meaning:i==="kernel"?mn:void 0},value:({each:w})=>w[b],cell:({each:w})=>w.events>0&&(w.isEstimate?"~":"")+S(w[b])}),g=i!=="kernel"&&!n.isRange;return[f(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:b})=>{let w=i==="kernel"?"device":l?i:"";return I(s.data.tones,w?{[w]:b[c]}:b.parts,p)}},c==="cost"&&f("host"),i==="op"&&f("device"),f(h,"number short"),g&&u("min"),u("mean"),g&&u("max"),e.some(({sum:b})=>b.bytes>0)&&i!=="op"&&f("bytes","number optional"),...t.map((b,w)=>{let k=w>0&&t.length>2&&e.every(({texts:x})=>!x[w]);return b==="name"&&t.length>2?xn(s):!k&&bn(b,w,t.length>2)})].filter(b=>b!==!1)}#d(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(f=>!s.sites.send[f]||f===e[0]),p=new Set(h.map(f=>Ye(s,c,f)));return p.size===1?[...p][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let r=t.includes("place")&&!t.includes("name")?-1:n("name"),l=o[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:i[r]??(l?void 0:i[n("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#i.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},mn="The length of one run on one device. ~ is estimated, as without the tracer's cost.",gn={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},wn={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function bn(a,t,e){let n=`code ${e&&["program","scope","phase"].includes(a)?"minor optional":""} ${t&&e?a:""}`;return{heading:{title:un[a]??a,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>d("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function xn(a){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[a.label(t),a.text("name",t)],i=n!==s&&d("span","muted",`  ${n}`);return d("span",{title:i?e[0]:n},s||"(none)",i)}}}function Ye(a,t,e){return t==="does"?a.kernels.does(e)||a.sites.name[e]:a.sites[t][e]}function kn(a,t,e){return t.map(s=>{if(s==="does")return a.label(e);if(s==="name"&&t.length>2)return`${a.label(e)} ${a.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return a.text(s,e);let n=a.data.places[a.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function yn(a,t,e){if(Number.isNaN(a)||Number.isNaN(t))return+Number.isNaN(a)-+Number.isNaN(t);let s=typeof a=="string"?vn.compare(a,`${t}`):a-+t;return e?-s:s}var vn=new Intl.Collator("en",{numeric:!0});var $n="no package",qe="all packages";function Je(a){let{strings:t,trees:e}=a.original,i=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!i.length)return;let o=[$n,...i,...i.length>1?[qe]:[]],{select:r,element:l}=B("include",o,()=>{a.include(i.filter(c=>[c,qe].includes(r.value)))});return l.title="Count the lines of a package as your own",l}function le(a,t){if(!t.length)return a;let{sites:e,strings:s}=a,n=a.trees.unfolded,i=n.steps.library.map(u=>t.includes(s[u])?0:u),o={...n,steps:{...n.steps,library:i}},r=new Int32Array(n.parent.length);n.step.forEach((u,g)=>{let m=!i[u]&&n.steps.place[u]>=0;r[g]=m?n.steps.place[u]:r[n.parent[g]]??-1});let l=Int32Array.from(n.ofSite,(u,g)=>r[u]>=0?r[u]:e.place[g]),c=u=>a.kinds[e.kind[u]]==="kernel",h=u=>c(u)&&e.launcher[u]>=0?e.launcher[u]:u,p=new Set(e.kernel.filter((u,g)=>l[u]!==l[g])),f=n.steps.place.filter((u,g)=>i[g]!==n.steps.library[g]);return{...a,sites:{...e,place:l,kernelPlace:l.map((u,g)=>l[e.kernel[g]]),callPlace:l.map((u,g)=>l[h(g)]),shared:Float64Array.from(e.shared,(u,g)=>p.has(e.kernel[g])?1:u)},trees:{folded:Mn(o),unfolded:o},source:Sn(a,new Set(f))}}function Mn(a){let{name:t,library:e,place:s}=a.steps,n=C([...t.keys()],r=>`${e[r]} ${t[r]}`),i=new Int32Array(a.parent.length),o=new Int32Array(a.parent.length);return a.step.forEach((r,l)=>{let c=a.step[a.parent[l]],h=r!==c&&s[r]>=0&&s[r]===s[c];i[l]=o[a.parent[l]]??-1,o[l]=h||e[r]&&e[c]?i[l]:l}),{...a,parent:i,step:a.step.map(r=>e[r]&&n.get(`${e[r]} ${t[r]}`)?.[0]||r),ofSite:Int32Array.from(a.ofSite,r=>o[r]??-1),steps:{...a.steps,place:Int32Array.from(s,(r,l)=>e[l]?-1:r)}}}function Sn({source:a,places:t},e){let s=C([...e],r=>t[r].file),n=a.filter(({file:r})=>!s.has(r)).map(({file:r,rows:l})=>({file:r,rows:l.map(c=>({...c,beneath:[]}))})),i=r=>{let{line:l,code:c}=t[r];return{line:l,place:r,tokens:[["",c]],beneath:[]}},o=[...s].map(([r,l])=>({file:r,rows:l.map(i).sort((c,h)=>c.line-h.line)}));return[...n,...o]}var On=12,En=80;function Ze(a,t,e){let s=Object.keys(t),n=d("span","controls"),i=d("div",{role:"tabpanel"}),o=d("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),r=s[0],l={},c=x=>{o.hidden=!a.range;try{t[r].update(x)}catch(y){console.error(y),v(i,d("div",{class:"nothing",role:"alert"},`This view failed: ${y}`))}},h=x=>{r=x,f.forEach((y,$)=>{y.ariaSelected=`${s[$]===x}`,y.tabIndex=s[$]===x?0:-1}),v(n,...t[x].controls),v(i,t[x].element),c({pick:a.matches!==void 0})},p=x=>{let y={ArrowLeft:-1,ArrowRight:1}[x.key];if(!y)return;L(x);let $=(s.indexOf(r)+y+s.length)%s.length;h(s[$]),f[$].focus()},f=s.map(x=>d("button",{type:"button",role:"tab",onclick:()=>h(x),onkeydown:p},x)),[u,g]=[0,0],m=()=>{let x=performance.now();c(l),[l,g]=[{},performance.now()-x]},b=yt(m);a.listeners.add(({data:x,range:y,pick:$,origin:O})=>{$&&(l={...l,pick:$,origin:O}),y&&g>On?(clearTimeout(u),u=setTimeout(m,En)):(x||y||$)&&b()}),h(r);let w=d("span",{role:"tablist"},...f),k=d("div","toolbar",w,e,n,Je(a));return{element:d("section","views",k,i,o),refresh:()=>c({})}}var ce=5,An={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function zt(a,t){let{profile:e}=a,{site:s,value:n,merged:i,count:o}=e.bars,r=e.role(t).replace("rough_",""),l=s[t]<0?r:e.label(s[t]);return i[t]?`${M(o[t])}\xD7 ${r==="wait"?r:l}`:r==="step"?`step ${n[t]}`:r==="wait"?r:r==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function Kt(a,t){let{profile:e}=a,{site:s,start:n,length:i,value:o,merged:r,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${S(i[t])} from ${U(n[t],i[t]/100)}`;if(r[t])return Tn(a,t,h);let[p,f]=[s[t],e.role(t)];if(p<0)return[d("b","",zt(a,t)),h,An[f]];let[u,g,m]=[e.text("name",p),e.place(p),e.kind(p)],b={wait:"waiting in",running:"unfinished work of"}[f]??m,w=["scope","phase",m==="kernel"?"result":"shape"],k=f==="event"&&m==="op"?a.launchedBy(t).length:0,x=u!==e.label(p)&&d("span","muted",` ${u}`),y=n[t]-n[l[t]];return[d("span","",`${b} `,d("b","",e.label(p)),x),h+(o[t]>=0?` \xB7 ${N(o[t])}`:""),g&&d("code","",`${g.label} ${g.code}`),w.map($=>e.text($,p)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${G(k,"kernel")}`,m==="kernel"&&`launched by ${e.text("op",p)}${y>0?`, ${S(y)} earlier`:""}`]}function Tn(a,t,e){let{count:s,length:n,shared:i}=a.profile.bars,[o,r]=a.block(t),l=Array.from({length:r-o},(h,p)=>o+p),c=l.reduce((h,p)=>h+s[p],0);return[d("b","",`${G(c,"event")}, merged`),e,...l.slice(0,ce).map(h=>`${zt(a,h)}: ${S(n[h]-i[h])}`),l.length>ce&&`and ${l.length-ce} more`]}function E(a,t,e=0,s=a.length){for(;e<s;){let n=e+s>>>1;a[n]>t?s=n:e=n+1}return e}function X(a,{clientX:t}){let{left:e,width:s}=a.getBoundingClientRect();return(t-e)/s}function jt(a,t){a.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(X(a,e),e),n=new AbortController,i={signal:n.signal},o=!1,r=l=>{o||=Math.hypot(l.x-e.x,l.y-e.y)>3,o&&s.move(X(a,l),l)};a.setPointerCapture(e.pointerId),a.addEventListener("pointermove",r,i),a.addEventListener("pointerup",l=>o||s.click?.(l),i),a.addEventListener("lostpointercapture",()=>n.abort(),i)}),a.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Rn=4;function Qe({timeline:{hosts:a}}){return new Set(a.length<=Rn?a.keys():[])}function ts({kind:a,track:t}){return a==="events"&&t===0}function es(a,t,e,s){let n={type:"button",class:"name host fold",style:`height:${a.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return d("button",n,t.name)}function ss(a,{top:t,height:e},s){a.tint(.07,[0,t,a.width,e]),a.write(s.detail,4,t+e/2+1,a.width-8,void 0,.65)}var W=18,Y=16,ns=30,Wt=2,he=[0,.16,-.12],mt=class{lanes=[];rows=[];allRows=[];height=W;litBefore;litEvents=0;constructor(t,e=Qe(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(o=>he.map(r=>ft(o).map(l=>Math.round(l+Math.abs(r)*((r>0?255:0)-l)))));this.pixels=Int32Array.from(i,([o,r,l])=>o|r<<8|l<<16),this.inks=i.map(Et),this.shadeOfSite=Uint8Array.from(t.sites.name,(o,r)=>["op","kernel","span"].includes(t.kind(r))?o%he.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let o=0;o<s.start.length;o++){let r=s.length[o]-(s.merged[o]?s.shared[o]:0);this.busyBefore[o+1]=this.busyBefore[o]+r}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*he.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let r=e[o]<0?0:t[e[o]];i[o+1]=i[o]+r,r&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,r=E(i,s,t,e),l=r<e?Math.max(o.start[r]-s,0):1/0,c=r>t?s-i[r-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?r:r-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[E(e,e[t]-.5,n,i),E(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],r=(c,h,p)=>s*(n[c]-h||c-p),l=-1;for(let c=0;c<n.length;c++)o[c+1]===o[c]||i[c]!==this.eventRole||r(c,t,e)>0&&(l<0||r(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:o,to:r}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=o;l<r;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],W];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let r=2*Wt+(s?0:Y);this.lanes.push({name:"",top:this.height,height:r,heads:e.host}),this.height+=r}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*Wt,band:e},this.lanes.push(n));let i=s&&!ts(e),o={...t,top:n.top+(i?Wt:n.height-Wt)};this.allRows.push(o),!i&&(this.rows.push(o),n.height+=Y,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:ns,counter:t}),this.height+=ns}};var is=56<<24|9474192,os=.4;function rs(a,{from:t,to:e},s,n,i,o){let{profile:r,busyBefore:l,litBefore:c,pixels:h}=a,{start:p,length:f,merged:u}=r.bars,g=E(p,n+i*s.length,t,e),m=E(r.ends,n-.5,t,e);for(;m<g;){let b=(p[m]-n)/i,w=f[m]>=i,k=Math.max(w?Math.round(b):Math.floor(b),0),x=m+1;if(w)u[m]&&(x=E(p,p[m],x,g));else for(x=E(p,n+(k+1)*i,x,g);f[x-1]>=i;)x--;let y=l[x]-l[m],$=!c||c[x]>c[m],O=m;c&&$?O=E(c,c[m],m,x+1)-1:w||(O=E(l,l[m]+y/2,m+1,x)-1);let F=c?1:Math.min(y/(w?f[m]:i),1),ct=Math.round(255*(os+(1-os)*F)),V=$?ct<<24|h[a.colour(O)]:is,q=k+1;if(w){let K=Math.round(b+f[m]/i);if(q=Math.min(K-k>3?K-1:K,s.length),s.fill(V,k,Math.max(q,0)),u[m])for(let ht=k+3;ht<q;ht+=4)s[ht]=0}else(V!==is||!s[k])&&(s[k]=V);(w||x===m+1)&&o?.(O,k,q,$),m=x}}var de="#2f80ed",at=class{element=d("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=d("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(r=>Math.round(r*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let r=this.measure(t),l=r<=n?t.length:Math.floor(t.length*n/r)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(r<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,r)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[r]),this.width)]).filter(([o,r])=>r>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,r]of i)n.rect(o,e,r-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#s];if(!e.length)return n;let r=new ImageData(i,e.length),[l,c]=[new Int32Array(r.data.buffer),this.width/i],h=this.#e/i,p=Math.round(this.#t/h)*h;return e.forEach((f,u)=>{let g=l.subarray(u*i,(u+1)*i);rs(t,f,g,p,h,(m,b,w,k)=>{n.push({bar:m,left:b*c,right:w*c,isLit:k,row:u})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(r,0,0),e.forEach(({top:f},u)=>{this.pen.drawImage(o,0,u,i,1,0,f,this.width,s)}),n}};var Dt=Y-1,Nn=90,Ln=300;function as(a,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:r,height:l}=a,c=(f,u)=>f+u>s+W&&f<s+l,h=Pn(a,e);o.save(),o.beginPath(),o.rect(0,W,r,l),o.clip(),o.translate(0,-s);for(let f of t.lanes.filter(({top:u,height:g})=>c(u,g)))a.tint(.12,[0,f.top,r,1]),f.counter&&Cn(a,e,f,f.counter,t.profile.data.tones),f.band?.kind==="kernels"&&In(a,t.profile.unknown(f.band),f),f.heads!==void 0&&t.open.has(f.heads)&&ss(a,f,t.profile.data.timeline.hosts[f.heads]);let p=t.rows.filter(({top:f})=>c(f,Y));for(let{bar:f,left:u,right:g,isLit:m,row:b}of a.bars(t,p,Dt)){let{top:w,band:k}=p[b],{length:x,merged:y}=t.profile.bars;if(k.kind==="spans"&&!x[f])_n(a,u,w);else if(g-u>24){let $=m&&!y[f]?t.inks[t.colour(f)]:void 0,O=w+Dt/2+.5;a.write(zt(t,f),u+3,O,g-u-6,$,m?1:.5)}}return i&&Bn(a,t,i),o.restore(),n&&fe(a,n,!0),h}function Pn(a,t){let e=Math.max(t.span*Nn/a.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let r=Math.round(a.x(o)),l=(i?"+":"")+U(o-i,n,t.end-i);a.tint(.08,[r,0,1,a.height]),r+4+a.measure(l)<a.width&&a.write(l,r+4,W/2,a.width,void 0,.65)}return i}function In(a,t,{top:e,height:s}){for(let[n,i]of a.hatch(t,e+1,s-1)){let o=i-n>220?"unknown: kernels not traced":"unknown",r=a.measure(o);if(r+12>i-n)continue;let l=(n+i-r)/2;a.pen.clearRect(l-3,e+s/2-6,r+6,13),a.write(o,l,e+s/2+1,r,void 0,.6)}}function _n({pen:a,theme:t},e,s){a.fillStyle=t.ink,a.beginPath(),a.moveTo(e-3.5,s),a.lineTo(e+4.5,s),a.lineTo(e+.5,s+7),a.fill()}var pe=new WeakMap;function Ht(a){let[t,e]=pe.get(a)??[a.isBytes?0:1/0,-1/0];if(!pe.has(a)){for(let s of a.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);pe.set(a,[t,e])}return[t,e]}function Cn({pen:a,width:t},e,{top:s,height:n},i,o){let[r,l]=Ht(i),{time:c,value:h}=i,p=m=>s+4+(n-8)*(l>r?(l-m)/(l-r):.5),[f,u]=[new Path2D,new Path2D],g=E(c,e.start);for(let m=0;m<t;m++){let b=g?h[g-1]:NaN,w=b;for(let y=e.timeAt((m+1)/t);c[g]<=y;g++){let $=h[g];($<b||Number.isNaN(b))&&(b=$),($>w||Number.isNaN(w))&&(w=$)}if(Number.isNaN(b))continue;let[k,x]=[w,b].map(y=>p(Math.min(Math.max(y,r),l)));f.rect(m,k-.75,1,x-k+1.5),u.rect(m,x,1,s+n-x)}a.fillStyle=o.transfer,a.fill(f),a.globalAlpha=.15,a.fill(u),a.globalAlpha=1}function Bn(a,t,{bar:e,call:s,kernels:n}){let{pen:i}=a,{bars:o,ends:r}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let p=a.x(o.start[h]);return{left:p,width:Math.max(a.x(r[h])-p,1),top:t.rowOf(h).top}};i.strokeStyle=i.fillStyle=a.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,Ln)])){let{left:p,width:f,top:u}=l(h);i.lineWidth=h===e?2:.6,i.strokeRect(p,u,f,Dt)}let c=new Map;for(let h of n){let{band:p}=t.rowOf(h),f=c.get(p);(f===void 0||o.start[h]<o.start[f])&&c.set(p,h)}i.lineWidth=1.25;for(let h of c.values()){let[p,f]=[l(s),l(h)],[u,g]=[p.left+Math.min(p.width/2,4),p.top+Dt],[m,b]=[f.left+Math.min(f.width/2,4),f.top-5];i.beginPath(),i.moveTo(u,g),i.bezierCurveTo(u,(g+b)/2+6,m,(g+b)/2-6,m,b),i.stroke(),i.fill(new Path2D(`M${m-3.5} ${b-1}h7l-3.5 7z`))}}function fe(a,[t,e],s){let{width:n,height:i}=a,[o,r]=[a.x(t),a.x(e)];a.tint(.13,[o,0,r-o,i],de);for(let f of[o,r-1])a.tint(1,[Math.round(f),0,1,i],de);if(!s||r<0||o>n)return;let l=S(e-t),c=a.measure(l)+10,h=(Math.max(o,0)+Math.min(r,n))/2,p=Math.min(Math.max(h-c/2,0),n-c);a.tint(1,[p,1,c,W-3],"#1967d2"),a.write(l,p+5,W/2,c,"#fff")}var gt=5,ls=4,Ut=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new at(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#s(X(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),jt(s,n=>{let{start:i,end:o,limit:r,span:l}=t,c=this.#s(n),h={start:o,end:i}[c]??n*r;return{move(p){let[f,u]=[Math.min(Math.max(p,0),1)*r,(p-n)*r];c==="inside"?t.show(i+u,o+u):t.show(Math.min(h,f),Math.max(h,f))},click:()=>t.show(n*r-l/2,n*r+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,r=(o-4)/2,l=t.allRows.filter(({band:f})=>f.host<=0),c=[...C(l,({band:f})=>f).values()].flatMap(f=>f.slice(0,ls)).filter(({band:f})=>f.kind==="kernels"||f.kind==="events"&&!f.track).slice(0,4*ls).map(f=>({...f,top:f.band.kind==="kernels"?2+r:2}));if(c.some(({band:f})=>f.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+r,r),s.bars(t,c,r-1),e&&fe(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),i-3),p=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,o],"#000"),s.tint(.65,[p,0,i-p,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,p-h,o-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,r,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||o<r-gt||o>l+gt?"outside":l-r<3*gt?"inside":o<r+gt?"start":o>l-gt?"end":"inside"}};var cs=60,Fn=16,ue={KeyW:(a,t,e)=>a.zoom(Math.exp(-t/250),e),KeyS:(a,t,e)=>a.zoom(Math.exp(t/250),e),KeyA:(a,t)=>a.pan(-t/900),KeyD:(a,t)=>a.pan(t/900)};function hs(a,t,e,s){let n;t.addEventListener("pointermove",c=>n=X(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let h=c.deltaMode?Fn:1,[p,f]=[c.deltaX*h,c.deltaY*h],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(p)>Math.abs(f))){if(e.isWhole)return;e.pan((p||f)/t.clientWidth)}else if(u||a.matches(":focus")&&!(e.isWhole&&f>0)){let g=u&&Math.abs(f)<40?f/100:f/300;e.zoom(Math.exp(Math.min(Math.max(g,-1),1)),X(t,c))}else return;L(c)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,r=!1,l=()=>{let c=performance.now();for(let[h,p]of o)c<=p||(ue[h](e,Math.min(c-p,100),n??s()),o.set(h,c));r=o.size>0,r&&requestAnimationFrame(l)};a.addEventListener("keydown",c=>{if(j(c))return o.clear();c.code in ue&&(L(c),!o.has(c.code)&&(o.set(c.code,performance.now()+cs),ue[c.code](e,cs,n??s()),r||l()))}),a.addEventListener("keyup",c=>o.delete(c.code)),a.addEventListener("blur",()=>o.clear())}var Gt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var zn=3,Xt=class{focus;onFocus=()=>{};redraw=yt(()=>this.#h());#t;#e;#s;#n;#i=d("div","corner");#o=d("div","names");#r=d("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new mt(t.profile),this.view=new Gt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new at(e),this.#n=new Ut(this.view,e);let n=this.#s.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=d("div",{class:"frame",...i},this.#n.element,this.#r),v(this.#r,this.#o,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),hs(this.element,n,this.view,()=>this.#a()),jt(n,(o,r)=>this.#p(o,r)),n.className="lanes",n.addEventListener("pointermove",o=>this.#f(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new mt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:i}=this.scene.rowOf(t),o=i+Y-n;this.#r.scrollTop=Math.min(Math.max(s,o),i-W),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,r)=>[Math.min(o[0],r[0]),Math.max(o[1],r[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let o=this.scene.open.has(n);return es(s,t[n],o,r=>{this.setFocus(-1),this.#c(r?[...t.keys()]:[n],!o),this.#o.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:Kn(s)};return d("div",i,s.name)});v(this.#o,this.#i,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#s,this,this.#t],{clientHeight:o,scrollTop:r}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let l=as(t,s,e,{scroll:r,range:i,focus:n});this.#i.textContent=l?U(l,e.span*10):"",this.#n.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#s,o=t.clientY-n.getBoundingClientRect().top,r=o<W?-1:o+this.#r.scrollTop,l=e.timeAt(X(n,t)),c=zn*e.span/i,h=s.rows.find(({top:p})=>r>=p&&r<p+Y);return{time:l,isRuler:r<0,edge:r<0?this.#t.range?.findIndex(p=>Math.abs(p-l)<2*c)??-1:-1,lane:s.lanes.find(({top:p,height:f})=>r>=p&&r<p+f),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:r,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let f=r<0?i:s.range?.[1-r]??i;return{move:u=>{let g=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(f,g),Math.max(f,g)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:p}]=[n,this.#r];return{move:(f,{clientY:u})=>{n.show(c+(t-f)*h,c+(1+t-f)*h),this.#r.scrollTop=p+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#d(t),r=s||t.shiftKey,l=o>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":r?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),h=c&&c.start[E(c.end,e)]<=e,p=i?.counter?E(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...Kt(this.scene,o));else if(i?.counter&&p>=0){let{name:f,value:u,time:g,isBytes:m}=i.counter,b=`since ${U(g[p],this.view.span/1e3)}`;this.#e.show(t,d("b","",`${f} = ${(m?N:Qt)(u[p])}`),b)}else i?.band?.kind==="kernels"&&h?this.#e.show(t,d("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function Kn({name:a,band:t,counter:e}){return e?.isBytes?`${a}: live arrays, up to ${N(Ht(e)[1])}`:e?`${a}: a counter, from ${Ht(e).map(Qt).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?a:`${a}: gaps are Python`}var jn=.004,Wn=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Dn={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},Hn={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Vt=class{#t;#e;#s=kt("Search events",()=>this.#o());#n=d("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new Xt(t,e,s),{view:o}=i,r=Wn.map(([m,b])=>d("span","",d("kbd","",m),` ${b}`)),l=t.profile.data.isForeign?Hn:Dn,c=Object.entries(l).map(([m,b])=>d("span","",st(t.profile.data.tones[m]),b)),h=d("div",{class:"help",hidden:!0},d("div","legend",...r),d("div","legend",...c)),p=T("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),f=d("span","controls",this.#s,T("\u2212","Zoom out (S)",()=>o.zoom(2)),T("+","Zoom in (W)",()=>o.zoom(.5)),T("all","Show everything (0)",()=>o.show(0,o.limit)),T("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),u=m=>{p.ariaExpanded=`${m}`,i.element.hidden=f.hidden=this.#n.hidden=!m,h.hidden=!0};u(!0);let g=d("div","toolbar",p,n,this.#n,f);this.element=d("section","timeline",g,h,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",m=>this.#l(m)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",m=>this.#c(m)),t.listeners.add(m=>this.#i(m)),this.#a()}#i({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#s.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:r,view:l}=i,c=r.nextLit(l.start,-1,1),h=c<0?r.nextLit(l.start,-1,-1):c;h>=0&&l.include(...i.times(h))}i.redraw()}#o(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let l=[...[t.kind(o),t.text("name",o),t.text("scope",o)],t.label(o)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(o,r)=>n(r));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=Kt(t,e.bar);v(this.#n,n," \xB7 ",i)}else if(t.litBefore){let n=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";v(this.#n,`${G(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";v(this.#n,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")L(t),this.#s.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!j(t)){L(t);let o=t.shiftKey?-1:1,r=i?e.times(i.bar)[0]:o>0?n.start:n.end,l=s.nextLit(r,i?.bar??-1,o),c=l<0?s.nextLit(-o*(1/0),-1,o):l;if(c<0||!s.litBefore)return;let[h,p]=e.times(c),f=p-h;f&&f<jn*n.span&&n.frame(h-8*f,p+8*f),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(i?L(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!j(t)&&(L(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,r=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(o)if(t){let[{from:c,to:h},[p,f]]=[n.rowOf(o.bar),n.block(o.bar)],u=t>0?f:p-1;l=u>=c&&u<h?n.block(u)[0]:-1}else{let c=r[r.indexOf(n.rowOf(o.bar))+e];l=c?n.nearest(c,s.times(o.bar)[0],1/0):-1}else{let c=r.find(({band:h})=>h.kind==="events")??r[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var lt=14,Yt=class{element=d("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=v(this.element,...s.map(f=>f&&d("div","",f)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,r]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,h=o+lt+l<i.width?o+lt:o-lt-l,p=r+lt+c<i.height?r+lt:r-lt-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(p,0)}px`}hide(){this.element.hidden=!0}};var me=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],ds={report:me,page:me,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function ge(a,t,e){let s=d("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>Un(u,t)});a.attachShadow({mode:"open"}).append(d("style","",Ue,...Fe),s);let[n,i]=[new Ot(s),new Yt],{data:o}=t.profile,r=ds[e]===me,l=t.profile.ends.length>0||o.timeline.counters.length>0,c=ds[e].filter(u=>r?u==="Devices"?o.deviceTables.length>0:o.isForeign&&u==="Source"?o.source.length>0:o.isForeign&&u==="Kernels"?o.hasKernels:u==="Timeline"?l:o.source.length>0||l:!0),h=new Mt(t,e==="counts"),p={Source:()=>new Bt(t),Branches:()=>new vt(t,h),Flame:()=>new Tt(t,h,i),Ops:()=>new ut(t,"ops"),Kernels:()=>new ut(t,"kernels"),Devices:()=>new St(t)},f=c.filter(u=>u in p).map(u=>[u,p[u]()]);for(let{name:u,document:g,View:m}of r?ze:[])o[g]&&f.push([u,new m(t,i)]);if(r&&s.append(Oe(o),Ae(t),Ee(o)),r&&s.append(...Ke(t,i)),c.includes("Timeline")){let u=f.length?void 0:ee(t);s.append(new Vt(t,n,i,u).element)}if(f.length){let{element:u,refresh:g}=Ze(t,Object.fromEntries(f),ee(t));h.onChange=g,s.append(u)}r&&s.append(ve(t)),s.append(Me(t,r),i.element)}function Un(a,t){let e=a.key===" "||a.key==="Enter",s=!(a.shiftKey||a.ctrlKey||a.metaKey||a.altKey);a.key==="Escape"&&Object.keys(t.selection).length?(L(a),t.select({})):e&&s&&a.stopPropagation()}var we=.01,Gn=2e4,Xn=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],Vn=["host","python","compile","dispatch","transfer"],Yn=["device","rough","runs","roughRuns"],ps=new WeakMap;function fs(a,t,e){let{sites:s,data:n}=a,{amounts:i,doubtful:o}=us(a,t,e),{count:r}=i;qn(a,i);for(let h of[i.device,i.rough]){let p=h.slice();h.forEach((f,u)=>h[u]=p[s.kernel[u]]*s.part[u])}let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Qn(h,t,e)>we*(e-t));for(let h=0;h<a.siteCount;h++){r[h]=Math.round(r[h]*1e6)/1e6,n.isForeign&&(i.waited[h]+=i.device[h]);let p=a.kind(h)==="op"&&r[h]>0;i.unseen[h]=+(p&&(l||s.unseen[h]>0))}let c=o>we*(e-t);return{amounts:i,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function us(a,t,e){let{bars:s,ends:n,data:i}=a,o=Xn.map($=>[$,new Float64Array(a.siteCount)]),r=Object.fromEntries(o),{python:l,compile:c,dispatch:h,transfer:p,waited:f,host:u,device:g,count:m}=r,b={python:l,compile:c,dispatch:h,transfer:p,sync:p,wait:f},w=Object.keys(i.tones).map($=>b[$]),[k,x]=["event","wait"].map($=>i.roles.indexOf($)),y=0;for(let[$,O]of a.rows.entries()){let{band:F,depth:ct,from:V,to:q}=O;if(F.kind==="steps"||F.kind==="running")continue;let K=i.timeline.hosts[F.host]?.weight??1,ht=E(s.start,e-.5,V,q);for(let A=E(n,t-.5,V,q);A<ht;A++){let[z,J]=[s.site[A],s.length[A]],[Q,tt]=[Math.max(s.start[A],t),Math.min(n[A],e)];if(z<0||J&&Q===tt)continue;let H=J?(tt-Q)/J:1,Z=J-s.shared[A],be=a.kind(z),ws=s.role[A]===k;if(be==="kernel"){let xt=(Z-s.overlap[A])*H,dt=H<1?Zn(a,O,A,Q,tt):xt;g[z]+=(dt??xt)*K,dt===void 0&&(r.rough[z]+=xt*K);let et=(s.merged[A]?Z:J)*H*K;r.runs[z]+=et,s.merged[A]&&(r.roughRuns[z]+=et)}else{let dt=H<1&&Z>0&&Z<J?Jn(a,$,A,Q,tt):Z*H,et=(dt??Z*H)*K;dt===void 0&&(y+=Math.min(Z,s.shared[A],tt-Q,J-(tt-Q))),s.role[A]===x&&!ct&&["op","transfer"].includes(be)||(u[z]+=et);let xe=w[s.tone[A]];!i.isForeign&&xe&&F.track===0&&(xe[z]+=et),i.isForeign&&F.kind!=="spans"&&((F.kind==="kernels"?f:r.unsplit)[z]+=et)}ws&&(m[z]+=(s.merged[A]?s.count[A]*H:1)*K,r.events[z]+=s.count[A]*H*K,r.bytes[z]+=Math.max(s.value[A],0)*(s.merged[A]?H:1)*K)}}return{amounts:r,doubtful:y}}function qn(a,t){let{sites:e,siteCount:s,data:n}=a,i=ps.get(a)??us(a,-1,n.timeline.end+1).amounts;ps.set(a,i);let o=new Float64Array(s);e.device.forEach((r,l)=>o[e.kernel[l]]+=r);for(let r=0;r<s;r++){if(i.host[r]>e.host[r])for(let c of Vn)t[c][r]*=e.host[r]/i.host[r];if(!(i.device[r]>o[r]))continue;let l=o[r]/i.device[r];for(let c of Yn)t[c][r]*=l;l<1-we&&(t.rough[r]=t.device[r],t.roughRuns[r]=t.runs[r])}}function Jn({bars:a,ends:t,rows:e},s,n,i,o){let r=e.at(s+1);if(a.merged[n]||r?.band!==e[s].band||r.band.kind!=="events")return;let l=o-i,c=E(a.start,o-.5,r.from,r.to);for(let h=E(t,i,r.from,r.to);h<c;h++){if(a.merged[h])return;a.start[h]<a.start[n]||(l-=Math.min(t[h],o)-Math.max(a.start[h],i))}return l}function Zn(a,t,e,s,n){let{bars:i,ends:o,sites:r,data:l}=a,c=Object.keys(l.tones).indexOf("collective"),h=b=>r.holds[i.site[b]]?2:+(i.tone[b]===c),p=[];if(t.band.process<0)return 0;for(let{band:b,from:w,to:k}of a.rows){if(b.process!==t.band.process)continue;let x=E(i.start,n-.5,w,k);for(let y=E(o,s,w,k);y<x;y++)if(a.kind(i.site[y])==="kernel"){if(i.merged[y]||p.length>2*Gn)return;p.push([Math.max(i.start[y],s),h(y),1]),p.push([Math.min(o[y],n),h(y),-1])}}let[f,u]=[h(e),[0,0,0]],[g,m]=[0,s];for(let[b,w,k]of p.sort((x,y)=>x[0]-y[0]))u.findIndex(x=>x>0)===f&&(g+=(b-m)/u[f]),u[w]+=k,m=b;return g}function Qn(a,t,e){let s=0;for(let n=0;n<a.start.length;n++)s+=Math.max(Math.min(a.end[n],e)-Math.max(a.start[n],t),0);return s}async function wt(a){let t=new Blob([a]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,r)=>r?.$?r.$==="float"?ti(i,r):ei(i,r):r)}function ms(a){let t=atob(a),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function ti(a,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=a[t+n*e+i];return new Float64Array(s.buffer)}function ei(a,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?a.slice(e,e+s):new Uint8Array(s);let r=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&r.fill(i);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let p=0;p<s;p++)r[p]+=a[h+p]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let h=a[e+l]&1&&n;r[l]=c+=h?-(r[l]+1)/2:r[l]/2}return r}var bt=class{selection={};detail="";listeners=new Set;#t;#e;#s=[];constructor(t,e){this.original=t,this.profile=new nt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?fs(e,...t):Ge(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(o=>this.isPicked(o)),i=new Uint8Array(s.parent.length);s.parent.forEach((o,r)=>{i[r]=+(n[s.steps.place[s.step[r]]]||i[o]>0)}),this.#e=Uint8Array.from(s.ofSite,(o,r)=>{let l=[void 0,t.text("name",r),t.text("op",r)];return+((!this.hasLine||i[o]>0)&&l.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0){return new Ft(this.profile,this.totals,t,e)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,r])=>r!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#n({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#s=t,this.profile=new nt(le(this.original,t)),this.#n({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#n({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#n({});try{this.original=await wt(await this.kernel.fetchAll()),this.profile=new nt(le(this.original,this.#s)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#n({data:this.detail==="done"})}}#n(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function si(a){let t=`[data-nbprof="${a}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||ni(s)}async function ni(a){Object.assign(a,{nbprofStarted:!0});let[t,e]=a.children,{view:s="",link:n=""}=a.dataset,i=d("div");try{let o=new pt(()=>globalThis.nbprofLinks?.get(n)),r=new bt(await wt(ms(e.textContent??"")),o);a.append(i),ge(i,r,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])a.addEventListener(l,()=>r.linkChanged())}catch(o){i.remove(),a.append(gs(o))}}var ii={async render({model:a,el:t}){let e=t.appendChild(d("div"));t.classList.add("nbprof-widget");try{let s=new pt(()=>a),n=new bt(await wt(Jt(a.get("_data"))),s),i=()=>n.select(a.get("selection"),s);return ge(e,n,a.get("_shows")),i(),a.on("change:selection",i),()=>a.off("change:selection",i)}catch(s){e.replaceWith(gs(s))}}};function gs(a){return console.error(a),d("div",{role:"alert"},`nbprof could not draw its interactive report: ${a}`)}return $s(oi);})();
