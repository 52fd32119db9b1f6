"use strict";var nbprof=(()=>{var Yt=Object.defineProperty;var gs=Object.getOwnPropertyDescriptor;var ws=Object.getOwnPropertyNames;var xs=Object.prototype.hasOwnProperty;var bs=(a,t)=>{for(var e in t)Yt(a,e,{get:t[e],enumerable:!0})},ks=(a,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of ws(t))!xs.call(a,n)&&n!==e&&Yt(a,n,{get:()=>t[n],enumerable:!(s=gs(t,n))||s.enumerable});return a};var ys=a=>ks(Yt({},"__esModule",{value:!0}),a);var Qn={};bs(Qn,{start:()=>qn,widget:()=>Jn});function d(a,t={},...e){let s=document.createElement(a),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return v(s,...e)}function v(a,...t){return a.replaceChildren(...t.filter(Boolean)),a}function T(a,t,e,s=""){let n=typeof a=="string"&&a.length===1;return d("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},a)}function C(a,t,e){let s=d("select",{"aria-label":a,onchange:e,onkeydown:xe});return v(s,...t.map(n=>d("option",{},n))),{select:s,element:d("label","",a,s)}}function bt(a,t){return d("input",{type:"search",...{placeholder:a,"aria-label":a,spellcheck:"false"},oninput:t,onkeydown:xe})}function xe(a){let t=a.key.length===1&&"acvxyz".includes(a.key.toLowerCase());a.key==="Escape"||a.key==="Enter"&&a.shiftKey||(t||!(a.ctrlKey||a.metaKey))&&a.stopPropagation()}function L(a){a.preventDefault(),a.stopPropagation()}function j(a){return a.ctrlKey||a.metaKey||a.altKey}function R(a){return a.split(/`([^`]+)`/).map((t,e)=>e%2?d("code","",t):t)}function kt(a){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,a()}))}}var dt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:r},[l]=[])=>{o===e&&(t.off("msg:custom",i),l?s(qt(l)):n(new Error(r??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function qt(a){return new Uint8Array(a.buffer,a.byteOffset,a.byteLength)}var D=20,Zt=40,B=class{#t=[];#e=[];#s=d("div",{class:"row head",role:"row"});#n=d("div",{class:"body",role:"rowgroup"});#i="";#o=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#d(o)};this.element=d("div",i,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#i]=[t,e,s],this.#o=Math.min(this.#o,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(i=>i.matches(":focus-within"));v(this.#s,...t.map(vs)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let i=t*D;if(!(t<0||n<=0)&&(i<s.scrollTop||i+D>s.scrollTop+n)){let o=i<s.scrollTop?i:i+D-n;s.scrollTop=e?i-D*Math.floor(n/D/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/D,this.#e.length);return Math.max(Math.floor(t/Zt)-1,0)*Zt}#l(){let t=this.#r=this.#c(),e=t+3*Zt+Math.ceil(this.element.clientHeight/D),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));v(this.#n,...s.length?s:[d("div","nothing",this.#i)]),this.#n.style.paddingTop=`${t*D}px`,this.#n.style.height=this.#e.length?`${this.#e.length*D}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#o}`)}#h(t,e){let s=t.cells().map((i,o)=>{let r={class:this.#t[o].style,role:"gridcell"};return d("div",r,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#o=e,(o||i.detail===2?t.toggle:t.choose)?.())};return d("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#o?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||j(t)||t.shiftKey)return;let[e,s]=[this.#o,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/D)-2,o=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),r={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+i),PageUp:()=>this.#p(e-i),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in r&&(L(t),r[t.key]())}#p(t){this.#o=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#o,!1)}};function vs({title:a,style:t,meaning:e,sort:s,sorted:n}){return d("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?d("button",{type:"button",onclick:s},a):a)}var be=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function M(a,t=0){let[e,s]=a.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(a){if(Number.isNaN(a))return"unknown";for(let[t,e]of be.slice(0,-1)){let s=a/e;if(s>=.9995)return`${M(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return a>=.5?`${M(a)} ns`:"0"}function U(a,t,e=a){if(!a)return"0";let[s,n]=be.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${M(a/n,Math.max(i,0))} ${s}`}function N(a){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=a/e;if(s>=.9995)return`${M(s,s>=9.95?0:1)} ${t}`}return`${M(a)} B`}function P(a,t){let e=t?a/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function G(a,t){return`${M(a)} ${t}${a===1?"":"s"}`}function Jt(a){return Number.isInteger(a)&&Math.abs(a)<1e15?M(a):String(Number(a.toPrecision(4)))}function Qt(a,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let i=a/n;if(i>=.9995)return`${M(i,i>=9.95?0:1)} ${s}${t}`}return`${M(a)} ${t}`}function _(a,t,e,s=O){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let r=`width:${100*o/e}%;background:${a[i]}`;return d("i",{style:r,title:`${i}: ${s(o)}`})});return d("span","meter",...n)}function st(a){return d("i",{class:"swatch",style:`background:${a}`})}var $s=.1,Ms=200,Ss=30,yt=class{#t;#e;#s=new B("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let f=i?.parent;f;f=f.parent)this.#n.set(f.key,!0);let o=n.total[s],r=[],l=[...e.children(n)].reverse(),c=-1;for(let f;f=l.pop();){let p=e.children(f),u=!e.isBottomUp&&f.total[s]>$s*o&&r.length<Ms,g=this.#n.get(f.key)??u;if(f===i&&(c=r.length),r.push(this.#o(f,o,p.length?g:void 0)),g)for(let m=p.length;m--;)l.push(p[m])}let h=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#i(),r,`There are no such events ${h}.`),i&&this.#s.reveal(c)}#i(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#o(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:r,kind:l,name:c,library:h,place:f,total:p}=t;return{cells:()=>{let{measure:w,isBottomUp:k,counted:b}=i,{self:y,total:$}=i.amounts(t),S=w==="calls"||w==="count",F=w==="device"?"device":S?"dispatch":p.mainCause,lt=w==="cost"?p.parts:{[F]:p[w]},V=`margin-left:${Math.min(r,Ss)*10}px`;return[p.text(w),p[w]>=e/200&&e>0&&P(p[w],e),_(n.profile.data.tones,lt,e,S?M:O),(k?$:y)?.text(w),(n.profile.data.isForeign?y:p).text(l?"count":b),[d("span",{class:s===void 0?"leaf":"twisty",style:V}),(l||h)&&d("span","tag",l||h),f&&!h&&d("span","muted",`${f.label} `),(c!=="<module>"||!f?.code)&&d(f&&!h?"b":"span","",`${c} `),f&&d("span",h?"muted":"",h?f.label:f.code)]]},depth:r,open:s,toggle:()=>{this.#n.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:h?"library":"",marked:i.isMarked(t)}}};var vt=class{#t;#e=new Map;#s=new Map;#n=new Map;#i;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#i=t.sites.whole;e?.described.site.forEach((o,r)=>this.#e.set(o,r));for(let o of this.#e.keys())this.#n.set(o,[]);s.forEach((o,r)=>this.#n.get(o)?.push(r));let[n,i]=[0,0];e?.kernels.site.forEach((o,r)=>{this.#s.set(o,{row:r,op:n,neighbour:i}),n+=e.kernels.ops[r],i+=e.kernels.inputs[r]+e.kernels.consumers[r]})}kernelOf(t){return this.#i[t]}parts(t){return this.#n.get(t)??[]}rank(t){return this.#e.get(this.#i[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,i=this.#s.get(t);if(!e||!i)return;let{kernels:o,ops:r,neighbours:l}=e,{row:c}=i,h=(u,g,m)=>({count:m,shown:Array.from({length:g},(x,w)=>({kernel:l.site[u+w],label:s[l.label[u+w]],value:s[l.value[u+w]]}))}),f=u=>({op:s[r.op[u]],does:s[r.does[u]],shape:s[r.shape[u]],place:n[r.place[u]],share:r.share[u],flops:r.flops[u],bytes:r.bytes[u]}),p=i.neighbour+o.inputs[c];return{flops:o.flops[c],bytes:o.bytes[c],ops:Array.from({length:o.ops[c]},(u,g)=>f(i.op+g)),allOps:o.allOps[c],inputs:h(i.neighbour,o.inputs[c],o.allInputs[c]),consumers:h(p,o.consumers[c],o.allConsumers[c]),hlo:e.hlo[c]}}};var nt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,i)=>({band:s,depth:i,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new vt(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function I(a,t){let e=new Map;for(let s of a){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var Os="Also show the frames that only pass a call on",$t=class{onChange=()=>{};#t;#e=()=>{this.#o.hidden=!this.#n.checked,this.onChange()};#s=C("from",["top down","bottom up"],this.#e);#n=d("input",{type:"checkbox",onchange:this.#e});#i=d("input",{type:"checkbox",onchange:this.#e});#o=d("label",{hidden:!0,title:Os},this.#i,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,r=n.filter((h,f)=>s.sites.kind.includes(f)),l=o.unfolded.steps.library.some(h=>i[h]!=="");this.countsOnly=e,this.#a=C("kind",["all",...r],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=C("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#a.element,this.#c.element],...l?[d("label","",this.#n,"library frames"),this.#o]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#n.checked?this.#i.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:o,uncounted:r}=t.totals.amounts,l=this.#a.select.value,c=u=>l==="all"?!(e.sites.nested[u]&&this.measure==="host"):l===e.kind(u),h=e.sitesWhere(u=>c(u)&&(s[u]||n[u]||i[u]||o[u]||r[u])),f=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:f,depth:-1,step:-1,sites:h,total:t.sum(h)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#l,r=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[p,u]of I(t.sites,g=>r[g].at(c))){if(p===void 0)continue;let[g,m]=[s[o.name[p]],s[o.library[p]]],[x,w]=[i[o.kind[p]]??"",n[o.place[p]]],k=`${t.key}/${g} ${x} ${w?.file}:${w?.line}`,b=e.sum(u);h.push({key:k,parent:t,depth:l,step:p,name:g,library:m,kind:x,place:w,sites:u,total:b})}let{measure:f}=this;return h.sort((p,u)=>u.total[f]-p.total[f]||u.total.count-p.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l);if(this.isBottomUp){let r=c=>n[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(r))}}let i=r=>e.profile.data.isForeign||s.kind[r]<0&&(t.library!==""||!s.library[r]),o=t.sites.filter(r=>!n[r].slice(t.depth+1).some(i));return{self:e.sum(o),total:t.total}}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(r=>o?.[r])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(r=>e?.[r]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(l=>i.place(l))),r=o.size===1?[...o][0]:void 0;return t?{name:e,place:r}:{place:s??r}}};var Mt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new B(e)),this.note=d("div","hint","These tables are of the whole profile, not of the range."),this.element=d("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([l,c],h,f)=>({title:l,meaning:c,style:h===f.length-1?"code":h?"number":"number strong"})),r=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let f=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:f}});this.#e[i].show(o,r,"")})}};function ke(a){let{tones:t}=a.profile.data,{peaks:e,rows:s,remarks:n}=a.profile.data.efficiency,i=n.map(l=>d("div","hint muted",...R(l)));if(!s.length)return d("section","",...i);let o=(l,c)=>d("tr","",...c.map(h=>d(l,"",h))),r=s.map(({device:l,compute:c,memory:h,share:f,verdict:p,place:u})=>{let g=_(t,{device:Math.min(f,1)},1,()=>P(f,1)),m=T(u.label,u.file,()=>a.toggle({place:u}),"link"),x=d("code",{title:u.code},u.code),w=o("td",[l,c,h,f<0?"":g,p,m,x]);return a.listeners.add(()=>w.classList.toggle("marked",a.isPicked(u))),w});return d("section",{class:"efficiency","aria-label":"Roofline"},d("div","",d("b","","Roofline "),d("span","muted",e)),d("table","",o("th",["device","compute","memory","","bound","line",""]),...r),...i)}var St=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(d("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=ye(pt(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",Es(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function Es(a){let t=a.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function pt(a){return a[0]==="#"?[1,3,5].map(t=>parseInt(a.slice(t,t+2),16)):(a.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function ye([a,t,e]){return(.299*a+.587*t+.114*e)/255}function Ot(a){return ye(a)>.5?"#111":"#fff"}var Et=20,As=.001,Ts=4e3,At=class{#t;#e;#s;#n=d("div","boxes");#i=new Map;#o="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=r=>this.#l(r),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=d("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#i.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:f})=>f[e]&&`${this.#o}/`.startsWith(`${h}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:h}of i)for(let f of t.children(c)){let p=f.total[e]/n.total[e];if(!(p>=As)||this.#i.size>=Ts)break;this.#a(f,h,p,s),i.push({parent:f,left:h}),h+=p}let o=!s.total[e],r=d("div","nothing",`Nothing here has any ${e} to draw.`);v(this.#n,...o?[r]:this.#i.values());let l=Math.max(...[...this.#i.keys()].map(({depth:c})=>c));this.#n.style.height=o?"":`${(l+2)*Et}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:r,profile:l}=this.#t,{name:c,kind:h,library:f,place:p,total:u,sites:g}=t,m=o?"dispatch":u.cost?u.mainCause:"device",x=l.data.tones[f||!t.parent?"step":m],w=r&&!g.some(S=>r[S]),k=h==="compile"?`compile ${c}`:c,b=!p||f?k:`${p.label} ${p.code||c}`,y=`${u.text(i)} \xB7 ${P(u[i],n.total[i])}`,$=d("div",{class:`box ${w?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*Et}px;background:${x};color:${Ot(pt(x))}`,onclick:S=>this.#c(t,S.detail===2),onpointermove:S=>this.#s.show(S,d("b","",`${h||f} ${c}`),p&&d("code","",`${p.label} ${p.code}`),`${i} ${y}`,d("span","muted","Double-click to zoom"))},s>.015&&d("span","",`${f&&`${f}: `}${b}  ${u.text(i)}`));this.#i.set(t,$)}#c(t,e){this.#r=t.key,(e||this.#o.startsWith(`${t.key}/`))&&(this.#o=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(j(t)||t.shiftKey)return;let e=[...this.#i.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;L(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[r,{scrollTop:l,clientHeight:c}]=[(o.depth+1)*Et,this.element];this.element.scrollTop=Math.min(Math.max(l,r+Et-c),r)}};function te(a){let t=d("span","chips"),e=(s,n)=>{let i=()=>a.select({...a.selection,...n});return T(d("span","",s),"Clear this (Esc)",i,"chip")};return a.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=a,[r,l]=n??[0,0],c=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],h=`${O(l-r)} from ${U(r,(l-r)/100)}`;v(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function ve(a,t){let e=d("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${a.detail} ${a.kernel?.isLinked}`;o!==s&&v(e,...Rs(a)),s=o};a.listeners.add(n),n();let i=t?a.profile.data.notes:[];return d("footer","",...i.map(o=>d("div","",...R(o))),e)}function Rs(a){let{leftOut:t}=a.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return a.detail==="waiting"&&a.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:a.detail==="done"||!a.kernel?[e]:!a.detail&&a.kernel.isLinked?[e,T("Load the rest","Zooming in does this too",()=>{a.askForDetail()},"link")]:[e,...R('For all of it, run the cell again or use `p.save("report.html")`.')]}function Me({wall:a,counts:t}){return d("header","",d("b","wall",O(a)),d("span","muted",t.join(" \xB7 ")))}function Se({wall:a,causes:t,tones:e}){if(!a||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:r})=>d("span",{title:r,class:o?"":"muted"},st(e[i]),`${i} ${O(o)} `,o>0&&d("span","muted",P(o,a))));return d("section","split",_(e,s,a),d("div","legend",...n))}function Oe(a){let{findings:t,otherFindings:e,verdict:s}=a.profile.data;return d("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>Ns(a,n,i+1)),e&&d("p","muted",...R(e)),s&&d("p",`verdict ${s.isHealthy?"healthy":""}`,d("b","",`${s.title} `),...R(s.text)))}function Ns(a,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...r]},l){let c=d("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),h=f=>{if(f.target.matches(".link"))return;let p=c.open&&a.isPicked(o);c.open&&!p&&f.preventDefault(),a.pick(p?{}:{place:o})};return a.listeners.add(()=>c.classList.toggle("marked",a.isPicked(o))),v(c,d("summary",{onclick:h},d("span","title",`${l}. `,...R(t)),d("span","worth",n),$e(a,o)),d("div","explanation",o.code&&d("div","",d("code","",o.code)),e&&d("div","",...R(e)),s&&d("div","",d("b","","Fix: "),...R(s)),r.length>0&&d("div","muted","See also",...r.map(f=>$e(a,f)))))}function $e(a,t){return T(t.label,t.code||t.file,()=>a.toggle({place:t}),"link")}var Ee=`.buffers .needs {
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
`;var Ps=1.14,Ae=20,Tt=class{at=0;#t;#e=1;#s=ee("path",{class:"picked"});#n=d("div","position");#i=d("div","phases");#o;#r;constructor(t,e,s){this.#r=s,this.#o=d("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=d("div","schedule",this.#o,this.#i)}draw(t,e,s,n){this.#t=t;let i=t.positions.length,o=Array.from(t.positions,()=>0),r=t.levels.map(f=>o=o.map((p,u)=>p+f[u]));this.#e=Ps*Math.max(e,o[t.peak],1);let l=r.map((f,p)=>ee("path",{d:this.#c(f),fill:s[p].colour})),c={viewBox:`0 0 ${i} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;v(this.#o,v(ee("svg",c),...l.reverse(),this.#s),d("div",{class:"total",style:h},N(e)),this.#n),this.#o.ariaValueMax=`${t.count}`,v(this.#i,...Is(t,n).map(({name:f,length:p})=>d("span",{style:`width:${100*p/i}%`,title:f},f))),this.#a(t.peak)}mark(t){this.#s.setAttribute("d",t?this.#c(t):""),this.#o.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#n.style.left=`${100*(this.at+.5)/e.length}%`,this.#o.ariaValueNow=`${e[this.at]+1}`,this.#o.ariaValueText=`op ${M(e[this.at]+1)} of ${M(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#o.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-Ae,PageDown:Ae},Home:-1/0,End:1/0}[t.key];s===void 0||j(t)||(L(t),this.move(this.at+s))}};function Is({phase:a},t){let e=Array.from(a,i=>t[i].replace("recomputed","backward")),s=Math.ceil(e.length/16),n=[];return e.forEach((i,o)=>{let r=e.slice(Math.max(o-s,0),o+s+1).filter(Boolean),c=2*r.filter(f=>f==="backward").length>r.length?"backward":n.length>1?"":"forward",h=n.at(-1);h?.name===c?h.length++:n.push({name:c,length:1})}),n.length>1?n:[]}function ee(a,t){let e=document.createElementNS("http://www.w3.org/2000/svg",a);for(let[s,n]of Object.entries(t))e.setAttribute(s,n);return e}var[_s,Te,Cs]=[0,1,4],Bs=4,Fs=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],Rt=class{#t=C("program",[],()=>this.update({}));#e=C("group by",["line","layer","nothing"],()=>this.#u());#s=T("Peak","Go back to the peak",()=>this.#h.move(this.#p?.peak??0));#n=d("div","needs");#i=d("div","legend");#o=d("div");#r=new B("Buffers","treegrid");#a=new Set;#c;#l;#h;constructor(t,e){this.#l=t,this.#h=new Tt(e,n=>this.#O(n),()=>this.#u()),this.controls=[this.#t.element,this.#e.element,this.#s];let s=[this.#n,this.#h.element,this.#i,this.#r.element];this.element=d("div","buffers",...s,this.#o)}get#d(){return this.#l.profile.data}get#p(){return this.#c?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:i}=this.#t;if(n.length!==s.length){let l=s.map(c=>d("option",{},`${c.name} (${N(c.total)})`));v(n,...l)}i.hidden=s.length<2;let o=t&&e!==this;if(o&&!this.#m(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#m(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#c&&this.#v(s[n.selectedIndex]),this.#$(o);let r=this.#u();o&&this.#r.reveal(r.findIndex(l=>l.marked)),this.#l.askForDetail()}#v(t){let{plan:e,total:s,headline:n,remarks:i}=this.#c=t;v(this.#n,n),v(this.#o,...i.map(o=>d("div","hint",...R(o)))),this.#h.element.hidden=this.#i.hidden=this.#r.element.hidden=!e,e&&this.#h.draw(e,s,this.#f,this.#d.strings)}#$(t){let e=this.#p,s=this.#m(e);if(!e||!s.length)return this.#h.mark(void 0);let n=Array.from(e.positions,(i,o)=>it(e,se(e,o,s)));this.#h.mark(n),t&&!n[this.#h.at]&&this.#h.move(n.indexOf(Math.max(...n)))}#m(t){if(!t||!this.#l.hasLine)return[];let{places:e}=this.#d;return[...t.place.keys()].filter(s=>this.#l.isPicked(e[t.place[s]]))}#u(){let[t,{at:e}]=[this.#p,this.#h];if(!t)return[];this.#s.disabled=e===t.peak;let s=this.#f.map(({name:r},l)=>t.levels[l].some(Boolean)&&d("span","",this.#y(l),`${r} ${N(t.levels[l][e])}`));v(this.#i,d("b","",this.#b(t,e)),...s);let n=se(t,e),i=this.#e.select.value==="nothing"?n.map(r=>this.#g(t,r,0)):this.#M(t,n).flatMap(r=>this.#S(t,r)),o=Re(t,e)-it(t,n);if(o>=1){let r=()=>[...this.#x(o),"","","smaller buffers","",""];i.push({cells:r,style:"muted"})}return this.#r.show(Fs,i,"Nothing is held here."),i}#M(t,e){let{places:s,strings:n}=this.#d,i=this.#e.select.value==="line",o=new Map;for(let r of e){let[l,c]=[s[t.place[r]],n[t.scope[r]]],h={key:`layer ${c}`,name:c||"(in no layer)"};t.band[r]===_s?h={key:"arguments",name:"arguments"}:i&&(h={key:`line ${l?.file}:${l?.line}`,place:l}),o.has(h.key)||o.set(h.key,{...h,buffers:[]}),o.get(h.key)?.buffers.push(r)}return[...o.values()].sort((r,l)=>it(t,l.buffers)-it(t,r.buffers))}#S(t,{key:e,name:s,place:n,buffers:i}){let o=this.#a.has(e),r=()=>{this.#a.delete(e)||this.#a.add(e),this.#u()},l=p=>this.#l.isPicked(this.#d.places[t.place[p]]),c=()=>{let p=s??(n?.code||"(no source)"),u=d("span","muted",`  ${G(i.length,"buffer")}`),g=i.map(m=>this.#d.strings[t.scope[m]]);return[...this.#w(t,i),[d("span","twisty"),d("span",{title:p},p),u],s?"":zs(g),n?.label]},h=n?()=>this.#l.toggle({place:n},this):r,f=o?i.map(p=>this.#g(t,p,1)):[];return[{cells:c,depth:0,open:o,toggle:r,choose:h,marked:i.some(l)},...f]}#g(t,e,s){let{places:n,strings:i}=this.#d,o=n[t.place[e]];return{cells:()=>{let[c,h]=[i[t.madeIn[e]],i[t.scope[e]]],f=t.band[e]===Cs?"not written yet":c!=="forward"&&c,p=s?[d("span","leaf"),d("span","leaf")]:[];return[...this.#w(t,[e]),[...p,`${this.#k(t,e)} `,f&&d("span","tag",f)],d("span",{title:h},h),o&&d("span",{title:o.code},`${t.inferred[e]?"~":""}${o.label}`)]},depth:s,choose:o&&(()=>this.#l.toggle({place:o},this)),marked:this.#l.isPicked(o)}}#w(t,e){let s=r=>e.filter(l=>t.band[l]===r),n=this.#f.map((r,l)=>it(t,s(l))),i=this.#f.map(({colour:r},l)=>{let c=`width:${100*n[l]/(this.#c?.total||1)}%;background:${r}`;return n[l]>0&&d("i",{style:c})});return[...e.some(r=>!Number.isNaN(t.bytes[r]))?this.#x(it(t,e)):["unknown",""],d("div","meter",...i),n[Te]?N(n[Te]):""]}#x(t){return[N(t),P(t,this.#c?.total??0)]}#O(t){let e=this.#p;if(!e)return[];let s=se(e,t).slice(0,Bs);return[d("b","",this.#b(e,t)),...s.map(n=>{let i=d("span","muted",this.#d.places[e.place[n]]?.label),o=`${N(e.bytes[n])} ${this.#k(e,n)} `;return d("span","",this.#y(e.band[n]),o,i)})]}#b(t,e){let s=`op ${M(t.positions[e]+1)} of ${M(t.count)}`;return`${N(Re(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#k(t,e){return`${this.#d.strings[t.shape[e]]} ${this.#d.strings[t.op[e]]}`}#y(t){return st(this.#f[t].colour)}};function se(a,t,e=[...a.first.keys()]){let s=a.positions[t];return e.filter(n=>a.first[n]<=s&&s<=a.last[n]).sort((n,i)=>(a.bytes[i]||0)-(a.bytes[n]||0))}function Re(a,t){return a.levels.reduce((e,s)=>e+s[t],0)}function it(a,t){return t.reduce((e,s)=>e+(a.bytes[s]||0),0)}function zs(a){let[t,...e]=new Set(a.filter(Boolean));return e.length?`${t} and ${M(e.length)} more`:t}var Ne="";var Nt=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Le=`.row > .code.described {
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
`;var Pe="";var Lt=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ie=`.loops .row > .share {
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
`;var Hs=.1,Us=20,Gs={time:"number strong",share:"share","a pass":"number optional"},Pt=class{#t;#e=new B("Loops","treegrid");#s=d("div","hint");#n=new Map;controls=[];element=d("div","loops",this.#e.element,this.#s);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#i(s.rows),o=t.pick&&t.origin!==this?n.find(({row:g})=>this.#r(g)):void 0;for(let g=o?.parent;g;g=g.parent)this.#n.set(g.key,!0);let r=[],l=n.filter(({parent:g})=>!g).reverse();for(let g;g=l.pop();)r.push(g),this.#o(g,n[0])&&l.push(...[...g.children].reverse());let c=Object.entries(s.meanings).map(([g,m])=>({title:g,meaning:m,style:Gs[g]??`number ${g}`})),h=c.findIndex(({title:g})=>g==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let f=r.map(g=>this.#a(g,this.#o(g,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],f,"There are no loops."),o&&this.#e.reveal(r.indexOf(o));let p=e.range?["Loops are summed over the whole profile, not the range."]:[],u=[...s.remarks,...p];v(this.#s,...u.map(g=>d("div","",...R(g))))}#i(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(i=>{let o=n[i.depth-1],r=[o?.key,s[i.place]?.label,e[i.detail]].join(),l=o?o.weight*i.share:1,c={row:i,key:r,weight:l,parent:o,children:[]};return o?.children.push(c),n[i.depth]=c})}#o(t,e){let{row:s,parent:n,weight:i,key:o}=t,r=(n?i:s.share)>Hs||t===e;return this.#n.get(o)??(s.what==="loop"&&r)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:i}=e.selection;return i!==void 0?t.kernel>0&&s[t.kernel]===i:t.what!=="op"&&e.isPicked(n[t.place])}#a({row:t,key:e,children:s},n,i){let o=this.#t,{strings:r,places:l,tones:c}=o.profile.data,h=l[t.place],f=s.length?n:void 0,p=t.what==="op"&&r[t.kernel]||void 0,u=()=>{let m=R(r[t.text]),x=t.tags.map($=>d("span","tag",$)),w=h&&d("span","muted",`${h.label} `),k={loop:()=>[d("b","",...m," "),...x,w,h?.code],line:()=>h?[w,h.code]:[d("span","muted","no line")],op:()=>[...m," ",...x,d("span","muted",r[t.detail])],rest:()=>[d("span","muted",...m)]}[t.what](),b=`margin-left:${Math.min(t.depth,Us)*12}px`,y=[r[t.text],r[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,i),_(c,{device:Math.min(t.share,1)},1,$=>P($,1)),...t.cells.slice(i),[d("span",{class:f===void 0?"leaf":"twisty",style:b}),d("span",{title:y},...k)]]},g=()=>{this.#n.set(e,!n),this.update({})};return{cells:u,style:`is-${t.what}`,depth:t.depth,open:f,toggle:f===void 0?void 0:g,marked:this.#r(t),choose:h||p?()=>o.toggle({place:h,name:p},this):void 0}}};var _e="";var It=class{controls=[];element=d("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ce=[Le,Ie,Pe,Ee,Ne,_e],Be=[{name:"Loops",document:"loops",View:Pt},{name:"Layers",document:"layers",View:Lt},{name:"Buffers",document:"buffers",View:Rt},{name:"Compiles",document:"compiles",View:Nt},{name:"Threads",document:"threads",View:It}];function Fe(a,t){return a.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:o,remarks:r})=>{let l=[...Object.entries(i),["line",""],["",""]],c=d("tr","",...l.map(([h,f])=>d("th",{title:f},h)));return d("section",{class:"panel","aria-label":e},d("div","",d("b","",`${e} `),d("span","muted",s)),n.length>0&&d("div","chart",...n.map(h=>Vs(a,t,h))),o.length>0&&d("table","",c,...o.map(h=>Ys(a,h))),...r.map(h=>d("div","hint",...R(h))))})}function Vs(a,t,{height:e,tone:s,label:n,start_ns:i,end_ns:o}){let r=()=>a.range?.[0]===i&&a.range[1]===o,l=`height:${100*e}%;background:${a.profile.data.tones[s]}`,c=d("span",{role:"img","aria-label":n,onclick:()=>a.selectRange(r()?void 0:[i,o]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},d("i",{style:l}));return a.listeners.add(()=>c.classList.toggle("marked",r())),c}function Ys(a,{numbers:t,text:e,place:s}){let n=s?.line?T(s.label,s.file,()=>a.toggle({place:s}),"link"):s&&d("span","link muted",s.label),i=d("tr",s?"":"muted",...t.map(o=>d("td","",o)),d("td","",...R(e)),d("td","",n),d("td","",d("code",{title:s?.code},s?.code)));return a.listeners.add(()=>i.classList.toggle("marked",a.isPicked(s??void 0))),i}var je=42,qs=4,ze="http://www.w3.org/2000/svg";function We(a,t,{inputs:e,consumers:s},n){let i=d("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),o=r=>{let[l,c]=[e,s].map(({shown:f,count:p})=>{let u=p>r+1?f.slice(0,r):f,g=u.map(w=>Zs(a,w,n)),m=`${M(p-u.length)} more`,x=()=>{o(1/0),t.focus({preventScroll:!0})};return u.length<f.length?g.push(T(m,"Show them",x,"node rest")):u.length<p&&g.push(d("span","node rest",m)),g}),h=je*Math.max(l.length,c.length,1);v(i,d("div",{class:"side",role:"group","aria-label":"Inputs"},...l),Ke(l.length,h,!0),d("div","side",t),Ke(c.length,h,!1),d("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return o(qs),i}function Zs({profile:a},{kernel:t,label:e,value:s},n){let[i]=a.kernels.parts(t),o=i===void 0?void 0:a.place(i),r=[s,o?.label].filter(Boolean).join(" \xB7 "),l=[d("span","",e),d("span","muted",r)];if(i===void 0)return d("span",{class:"node",title:e},...l);let c=[e,a.text("name",i),o?.code].filter(Boolean).join(`
`);return d("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function Ke(a,t,e){let s=Array.from({length:a},(o,r)=>{let l=t/2+(r-(a-1)/2)*je,[c,h]=e?[l,t/2]:[t/2,l];return`M0 ${c}C14 ${c} 8 ${h} 22 ${h}h6m-4 -3l4 3l-4 3`}),n=document.createElementNS(ze,"svg");return n.appendChild(document.createElementNS(ze,"path")).setAttribute("d",s.join("")),n.setAttribute("height",`${t}`),n.ariaHidden="true",n}var ne=8,_t=class{element=d("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#s=d("pre",{tabindex:0});#n=d("details","",d("summary","","HLO"),this.#s);#i=[];constructor(t,e){this.#t=t,this.#e=e}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),i=[t,s,e.totals,e.selection.file,e.selection.line];if(i.every((m,x)=>m===this.#i[x]))return;if(this.#i=i,this.element.hidden=!n.length,!n.length)return void v(this.element);let o=this.element.matches(":focus-within"),[r,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(r),s.text("name",r)],f=[d("span","",c),d("span","muted",h)],p=d("span",{class:"node centre",tabindex:-1,title:c},...f),u=e.sum(n,!1).device;this.#s.textContent=l?.hlo??"",v(this.element,this.#r(n,l),this.#a(t,n),l&&We(e,p,l,this.#e),l&&this.#l(t,l.ops,l.allOps,u),l?this.#n:d("div","nothing",...R(this.#o()))),o&&p.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps)&&e.askForDetail()}#o(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#r(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),i=["name","program","scope","phase"],o=n.text("count"),r=[n.device>0&&n.text("device"),o&&(o==="unknown"?"runs not counted":`${o} ${o==="1"?"run":"runs"}`),e&&e.flops>0&&`${Qt(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${N(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return d("div","heading",d("b","",s.label(t[0])),d("span","muted",l(i.map(c=>s.text(c,t[0])))),d("div","",l(r)))}#a(t,e){let{profile:s}=this.#t,n=[...I(e,r=>s.place(r))].map(([r,l])=>({place:r,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:r,share:l})=>r&&l>0).sort((r,l)=>l.share-r.share);if(n.length<2)return;let i=n.slice(0,ne).map(({place:r,share:l})=>d("span","",this.#c(t,r),`~${P(l,1)}`)),o=n.length>ne&&`and ${n.length-ne} more`;return d("div","sharers",d("span","muted","Shared by"),...i,o)}#c(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&T(e.label,e.code,()=>this.#e(t,e),s)}#l(t,e,s,n){let{tones:i}=this.#t.profile.data,o=(m,x)=>Number.isNaN(m)?"unknown":m?x(m):"",r=m=>P(m,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:m})=>o(m*n,x=>`~${O(x)}`)],n>0&&s>1&&["","optional","",m=>_(i,{device:m.share},1,r)],["FLOPs/run","figure","In one run",m=>o(m.flops,x=>Qt(x,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",m=>o(m.bytes,N)],[s>1?`${M(s)} ops`:"op","code","",({op:m,does:x})=>[m,x&&d("span","muted",`  ${x}`)]],["shape","code shape","",({shape:m})=>d("span",{title:m},m)],["line","code last","",({place:m})=>[this.#c(t,m),m?.code]]].filter(m=>m!==!1),f=h.map(([m,x,w])=>d("th",{class:x,title:w},m)),p=e.map(m=>d("tr","",...h.map(([,x,,w])=>d("td",x,...[w(m)].flat())))),u=s>e.length&&`These are the costliest of its ${M(s)} ops.`,g=d("table","",d("thead","",d("tr","",...f)),d("tbody","",...p));return d("div","",d("div",{class:"ops",tabindex:0},g),u&&d("div","hint",u))}};var ie=6,ot=class{#t;#e;#s;#n;#i=-1;#o=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#s=new _t(t,(s,n)=>this.#p(s,n,this)),this.element=this.#s.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:i,matches:o}=s;if(t.pick||this.#r&&!o){let r=f=>i.name===void 0?!e&&s.isPicked(n.place(f)):o?.[f]&&n.text("name",f)===i.name,l=this.#l(n.sitesWhere(r)),c=([f])=>n.kernels.kernelOf(f)===this.#i,h=i.name!==void 0&&l.find(c)||l[0]||[];this.#d(h.find(f=>s.isPicked(n.place(f)))??h.at(0))}this.#r=!!o,this.#s.show(this.#i)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(r=>s.hasGraph(r)))return{mark:()=>d("span","leaf")};let n=this.#h(t),i=()=>{this.#d(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},o=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:i,mark:()=>d("span",{class:"twisty",title:o})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,i=this.#l(e),o=([u])=>n.kernels.kernelOf(u)===this.#i,r=(u,g)=>this.#o||i.length<=ie+1||g<ie||o(u),l=i.filter(r).map(u=>({style:`kernel-row ${o(u)?"shown":""}`,cells:()=>s(u,this.#c(u)),choose:()=>this.#p(n.kernels.kernelOf(u[0]),t,this.#e)})),c=i.filter((u,g)=>!r(u,g)),h=()=>{this.#o=!0,this.#e.update({})},f=d("span","link",G(c.length,"smaller kernel")),p={style:"kernel-row",cells:()=>s(c.flat(),[f]),choose:h};return c.length?[...l,p]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#i!==this.#a){let n=({style:o},r)=>r<=s+ie&&o?.includes("kernel-row"),i=!e[s-1]?.style?.includes("kernel-row");t.reveal(i?e.findLastIndex(n):s,!1)}this.#a=this.#i}#c(t){let{profile:e}=this.#t,[s]=t,i=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),o=e.text("phase",s),r=[e.text("name",s),e.text("scope",s)];return[e.label(s),o&&o!=="forward"&&d("span","tag",o),i&&d("span",{class:"tag",title:"Other lines have ops in it"},"shared"),d("span","muted",`  ${r.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(i=>s.hasGraph(i));return[...I(n,i=>s.kernelOf(i)).values()].map(i=>({sites:i,time:e.sum(i).device})).sort((i,o)=>o.time-i.time||s.rank(i.sites[0])-s.rank(o.sites[0])).map(({sites:i})=>i)}#h(t){return t?.file===this.#n?.file&&t?.line===this.#n?.line}#d(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#o&&=this.#h(s),this.#n=s,this.#i=t===void 0?-1:e.kernels.kernelOf(t)}#p(t,e,s){let{profile:n}=this.#t,i=n.kernels.parts(t),[o]=i,r=e??n.place(o),l=h=>n.place(h)?.file===r?.file&&n.place(h)?.line===r?.line,c=i.some(l)?n.text("name",o):void 0;this.#i=t,this.#t.pick({place:r,name:c},s),this.#e.update({pick:!0,origin:s})}};var Js=15,Qs=.01,Ct=class{#t;#e=new B("Source");#s=C("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;#i;controls=[this.#s.element];constructor(t){this.#t=t,this.#i=new ot(t,this),this.element=d("div","",this.#e.element,this.#i.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#i.follow(t);let n=this.#r(),i=n.flatMap(({lines:w})=>w),o=({own:w})=>Math.max(w.cost,s?w.device:0),r=i.filter(({total:w})=>!w.isEmpty);r.sort((w,k)=>o(k)-o(w));let l=r.length?o(r[0]):0,{select:c}=this.#s;this.#n&&i.length+n.length>Js&&(c.value="costly lines");let h=c.value==="lines by cost",f=s?[]:e.profile.data.findings.map(({places:w})=>w[0]),p=w=>c.value==="all lines"||Math.max(w.total.cost,o(w))>=Qs*e.totals.time||w===r[0]&&o(w)>0||f.some(({file:k,line:b})=>k===w.file&&b===w.row.line)||this.#o(w),u=n.map(({file:w,lines:k})=>({file:w,lines:tn(k,p)})).filter(({lines:w})=>w.length),g=new Map,m=w=>{let k=this.#a(w,l,h);g.set(w,k);let b=s?[]:w.row.beneath.map(y=>on(y,w));return[k,...this.#c(w,l),...b]},x=h?r.flatMap(m):u.flatMap(({file:w,lines:k})=>[nn(w),...k.flatMap((b,y)=>{let $=y>0&&b.row.line>k[y-1].row.line+1;return m(b).map((S,F)=>$&&!F?sn(S,"skips"):S)})]);if(this.#e.show(en(s,h),x,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let w=[...r,...i].find(b=>g.get(b)?.marked)??r[0],k=g.get(w);k&&(k.marked||!t.pick)&&this.#e.reveal(x.indexOf(k))}this.#i.reveal(this.#e,x),this.#n=!1}#o({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#r(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=I(i,c=>e.sites.place[c]),r=i.flatMap(c=>{let h=[...n[c].map(f=>s.place[f]),e.sites.place[c]];return[...new Set(h)].map(f=>({place:f,site:c}))}),l=I(r,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(f=>{let[p,u]=f.place<0?[]:[o.get(f.place),l.get(f.place)],g=t.sum(u?.map(({site:m})=>m)??[]);return{file:c,row:f,sites:p??[],own:t.sum(p??[]),total:g}})}))}#a(t,e,s){let{file:n,row:i,own:o,total:r}=t,l=this.#t,{totals:c}=l,{places:h,tones:f}=l.profile.data,p=h[i.place],u=c.isRange&&o.device>o.cost?{device:o.device}:o.parts,g=()=>i.tokens.map(([w,k])=>w?d("span",w,k):k),{mark:m,...x}=this.#i.opener({file:n,line:i.line},t.sites);return{...x,style:r.isEmpty?"idle":o.cost>=c.time/10?"hot":"",marked:this.#o(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=c.time/200&&P(o.cost,c.time),!o.isEmpty&&_(f,u,e),d("span",r.cost>1.01*o.cost?"":"muted",r.text("cost")),o.text("device"),o.text("calls"),s?p?.label:`${i.line||""}`,[m(),d("span",{title:p?.code},...g())]]}}#c({file:t,row:e,sites:s},n){let i=this.#t,{isRange:o,time:r}=i.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#i.rows({file:t,line:e.line},s,(c,h)=>{let f=i.sum(c),p=o?{device:f.device}:f.parts,u=f.cost>=r/200&&P(f.cost,r),g=_(i.profile.data.tones,p,n);return[f.text("cost"),u,g,"",f.text("device"),"","",[l,...h]]})}};function tn(a,t){let e=[],s=0;for(let n of a.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function en(a,t){return[{...a?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function sn(a,t){return Object.assign(a,{style:`${a.style} ${t}`})}function nn(a){let t=Math.max(a.lastIndexOf("/"),a.lastIndexOf("\\"))+1,e=[d("b","",a.slice(t)),d("span","muted",`  ${a.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function on({depth:a,name:t,where:e,total:s},n){let i=n.own.text("cost").startsWith("~")?"~":"",o=[`${"  ".repeat(a+2)}\u2514 ${t}`,d("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",i+O(s),"","","",o]}}var De=`:host {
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
`;var oe=.1,an=["python","compile","dispatch","transfer"];function He({data:a}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:a.sites,time:a.wall,...t}}var Bt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#s=!1;#n=!1;#i=!1;#o=!1;#r;constructor(t,e,s,n){let{amounts:i}=this.#r=e,o=0;for(let r of s){for(let f of an)this.parts[f]+=i[f][r];this.parts.host+=i.unsplit[r];let l=e.isRange&&!t.data.isForeign;this.parts[l?"wait":"device"]+=i.waited[r],t.sites.nested[r]?o+=i.host[r]:this.host+=i.host[r];let c=t.kind(r);this.device+=i.device[r],this.calls+=c==="op"?i.count[r]:0,this.count+=i.count[r],this.bytes+=i.bytes[r];let h=n?t.sites.shared[r]:0;this.#t+=i.inferred[r]+h*i.waited[r],this.#e+=i.rough[r]+h*i.device[r],this.#s||=i.unseen[r]>0,this.#n||=i.uncounted[r]>0,this.#i||=i.extrapolated[r]>0,this.#o||=c==="kernel"}this.host||=o,this.cost=Object.values(this.parts).reduce((r,l)=>r+l),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],i=t==="count"||t==="bytes",o=i?this.#n:t==="device"&&this.#s;if(!n)return o?"unknown":"";let r={cost:e||this.#t>oe*n,host:e,device:o||this.#e>oe*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#i,bytes:this.#i}[t];return((t==="device"||i&&this.#o)&&s||i&&o?"\u2265":r?"~":"")+(t==="bytes"?N:i||t==="calls"?M:O)(n)}};function Ue(a,{amounts:t,isRough:e},s,n){let[i,o,r,l,c,h]=[1/0,-1/0,0,0,0,0];for(let p of s){let u=n==="kernel"?t.runs[p]:t.host[p];r+=u,a.kind(p)===n&&(l+=t.events[p],c+=t.roughRuns[p],t.events[p]?a.sites.shortest[p]<0?i=o=NaN:(i=Math.min(i,a.sites.shortest[p]),o=Math.max(o,a.sites.longest[p])):h+=u)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let f=n==="kernel"?c>oe*r:e;return[i,o]=[i+h/l,o+h/l],{min:i,mean:r/l,max:o,events:l,isEstimate:f}}var Ge={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},ln={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},ft=class{#t;#e;#s;#n=()=>this.update({});#i=bt("Filter",this.#n);#o;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new B(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),o=Object.keys(Ge[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#o=C("kind",e==="ops"?l:["kernel"],this.#n),this.#r=C("group by",o,this.#n),this.#a=e==="kernels"?new ot(t,this):void 0,this.element=d("div","",this.#s.element,this.#a?.element),this.controls=[this.#r.element,this.#i],e==="ops"&&i.length&&this.controls.unshift(this.#o.element)}update(t){let e=this.#t,s=Ge[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let i=this.#h(s,n),o=i.find(({heading:p,value:u})=>u&&p.title===this.#c.title),{value:r=()=>0,heading:l}=o??i[0],c=!o||this.#c.descending;n.sort((p,u)=>mn(r(p),r(u),c));let h=i.map(({heading:p,value:u})=>{let{title:g}=p;return{...p,sort:u&&(()=>{let w=!p.style.includes("number");this.#c={title:g,descending:p===l?!c:!w},this.update({})}),sorted:p===l?c?"descending":"ascending":void 0}}),f=n.map(p=>({cells:()=>i.map(({cell:u})=>u(p)),marked:p.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#d(s,p),this)}));this.#s.show(h,f,this.#p()),t.pick&&t.origin!==this&&this.#s.reveal(f.findIndex(p=>p.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#o.select.value,o=[i,...i==="op"?["kernel"]:[]].map(m=>n.indexOf(m)),{listed:r,send:l,launcher:c,kind:h}=s.sites,f=m=>i==="op"&&l[m]?c[m]:m,p=s.sitesWhere(m=>r[f(m)]&&o.includes(h[f(m)])),u=this.#i.value.toLowerCase().split(/\s+/);return[...I(p,m=>t.map(x=>Xe(s,x,f(m))).join()).values()].map(m=>({sites:m,sum:e.sum(m,t.includes("place")),each:Ue(s,e.totals,m,i),texts:un(s,t,f(m[0]))})).filter(({sum:m})=>!m.isEmpty).filter(({texts:m})=>u.every(x=>m.join(" ").toLowerCase().includes(x)))}#h(t,e){let{profile:s,totals:n}=this.#t,i=this.#o.select.value,{isForeign:o}=s.data,r=o&&!n.isRange?dn:{},l=!o&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",h=i==="op"?"calls":"count",f=e.reduce((x,{sum:w})=>Math.max(x,w[c]),0),p=(x,w="number")=>({heading:{title:x,style:w,meaning:hn[x],...r[x]},value:({sum:k})=>k.text(x)==="unknown"?NaN:k[x],cell:({sum:k})=>k.text(x)}),u=x=>({heading:{title:x,style:"number optional",meaning:i==="kernel"?cn:void 0},value:({each:w})=>w[x],cell:({each:w})=>w.events>0&&(w.isEstimate?"~":"")+O(w[x])}),g=i!=="kernel"&&!n.isRange;return[p(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:x})=>{let w=i==="kernel"?"device":l?i:"";return _(s.data.tones,w?{[w]:x[c]}:x.parts,f)}},c==="cost"&&p("host"),i==="op"&&p("device"),p(h,"number short"),g&&u("min"),u("mean"),g&&u("max"),e.some(({sum:x})=>x.bytes>0)&&i!=="op"&&p("bytes","number optional"),...t.map((x,w)=>{let k=w>0&&t.length>2&&e.every(({texts:b})=>!b[w]);return x==="name"&&t.length>2?fn(s):!k&&pn(x,w,t.length>2)})].filter(x=>x!==!1)}#d(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(p=>!s.sites.send[p]||p===e[0]),f=new Set(h.map(p=>Xe(s,c,p)));return f.size===1?[...f][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let r=t.includes("place")&&!t.includes("name")?-1:n("name"),l=o[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:i[r]??(l?void 0:i[n("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#i.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},cn="The length of one run on one device. ~ is estimated, as without the tracer's cost.",hn={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},dn={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function pn(a,t,e){let n=`code ${e&&["program","scope","phase"].includes(a)?"minor optional":""} ${t&&e?a:""}`;return{heading:{title:ln[a]??a,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>d("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function fn(a){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[a.label(t),a.text("name",t)],i=n!==s&&d("span","muted",`  ${n}`);return d("span",{title:i?e[0]:n},s||"(none)",i)}}}function Xe(a,t,e){return t==="does"?a.kernels.does(e)||a.sites.name[e]:a.sites[t][e]}function un(a,t,e){return t.map(s=>{if(s==="does")return a.label(e);if(s==="name"&&t.length>2)return`${a.label(e)} ${a.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return a.text(s,e);let n=a.data.places[a.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function mn(a,t,e){if(Number.isNaN(a)||Number.isNaN(t))return+Number.isNaN(a)-+Number.isNaN(t);let s=typeof a=="string"?gn.compare(a,`${t}`):a-+t;return e?-s:s}var gn=new Intl.Collator("en",{numeric:!0});var wn="no package",Ve="all packages";function Ye(a){let{strings:t,trees:e}=a.original,i=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!i.length)return;let o=[wn,...i,...i.length>1?[Ve]:[]],{select:r,element:l}=C("include",o,()=>{a.include(i.filter(c=>[c,Ve].includes(r.value)))});return l.title="Count the lines of a package as your own",l}function re(a,t){if(!t.length)return a;let{sites:e,strings:s}=a,n=a.trees.unfolded,i=n.steps.library.map(u=>t.includes(s[u])?0:u),o={...n,steps:{...n.steps,library:i}},r=new Int32Array(n.parent.length);n.step.forEach((u,g)=>{let m=!i[u]&&n.steps.place[u]>=0;r[g]=m?n.steps.place[u]:r[n.parent[g]]??-1});let l=Int32Array.from(n.ofSite,(u,g)=>r[u]>=0?r[u]:e.place[g]),c=u=>a.kinds[e.kind[u]]==="kernel",h=u=>c(u)&&e.launcher[u]>=0?e.launcher[u]:u,f=new Set(e.kernel.filter((u,g)=>l[u]!==l[g])),p=n.steps.place.filter((u,g)=>i[g]!==n.steps.library[g]);return{...a,sites:{...e,place:l,kernelPlace:l.map((u,g)=>l[e.kernel[g]]),callPlace:l.map((u,g)=>l[h(g)]),shared:Float64Array.from(e.shared,(u,g)=>f.has(e.kernel[g])?1:u)},trees:{folded:xn(o),unfolded:o},source:bn(a,new Set(p))}}function xn(a){let{name:t,library:e,place:s}=a.steps,n=I([...t.keys()],r=>`${e[r]} ${t[r]}`),i=new Int32Array(a.parent.length),o=new Int32Array(a.parent.length);return a.step.forEach((r,l)=>{let c=a.step[a.parent[l]],h=r!==c&&s[r]>=0&&s[r]===s[c];i[l]=o[a.parent[l]]??-1,o[l]=h||e[r]&&e[c]?i[l]:l}),{...a,parent:i,step:a.step.map(r=>e[r]&&n.get(`${e[r]} ${t[r]}`)?.[0]||r),ofSite:Int32Array.from(a.ofSite,r=>o[r]??-1),steps:{...a.steps,place:Int32Array.from(s,(r,l)=>e[l]?-1:r)}}}function bn({source:a,places:t},e){let s=I([...e],r=>t[r].file),n=a.filter(({file:r})=>!s.has(r)).map(({file:r,rows:l})=>({file:r,rows:l.map(c=>({...c,beneath:[]}))})),i=r=>{let{line:l,code:c}=t[r];return{line:l,place:r,tokens:[["",c]],beneath:[]}},o=[...s].map(([r,l])=>({file:r,rows:l.map(i).sort((c,h)=>c.line-h.line)}));return[...n,...o]}var kn=12,yn=80;function qe(a,t,e){let s=Object.keys(t),n=d("span","controls"),i=d("div",{role:"tabpanel"}),o=d("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),r=s[0],l={},c=b=>{o.hidden=!a.range;try{t[r].update(b)}catch(y){console.error(y),v(i,d("div",{class:"nothing",role:"alert"},`This view failed: ${y}`))}},h=b=>{r=b,p.forEach((y,$)=>{y.ariaSelected=`${s[$]===b}`,y.tabIndex=s[$]===b?0:-1}),v(n,...t[b].controls),v(i,t[b].element),c({pick:a.matches!==void 0})},f=b=>{let y={ArrowLeft:-1,ArrowRight:1}[b.key];if(!y)return;L(b);let $=(s.indexOf(r)+y+s.length)%s.length;h(s[$]),p[$].focus()},p=s.map(b=>d("button",{type:"button",role:"tab",onclick:()=>h(b),onkeydown:f},b)),[u,g]=[0,0],m=()=>{let b=performance.now();c(l),[l,g]=[{},performance.now()-b]},x=kt(m);a.listeners.add(({data:b,range:y,pick:$,origin:S})=>{$&&(l={...l,pick:$,origin:S}),y&&g>kn?(clearTimeout(u),u=setTimeout(m,yn)):(b||y||$)&&x()}),h(r);let w=d("span",{role:"tablist"},...p),k=d("div","toolbar",w,e,n,Ye(a));return{element:d("section","views",k,i,o),refresh:()=>c({})}}var ae=5,vn={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function Ft(a,t){let{profile:e}=a,{site:s,value:n,merged:i,count:o}=e.bars,r=e.role(t).replace("rough_",""),l=s[t]<0?r:e.label(s[t]);return i[t]?`${M(o[t])}\xD7 ${r==="wait"?r:l}`:r==="step"?`step ${n[t]}`:r==="wait"?r:r==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function zt(a,t){let{profile:e}=a,{site:s,start:n,length:i,value:o,merged:r,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${O(i[t])} from ${U(n[t],i[t]/100)}`;if(r[t])return $n(a,t,h);let[f,p]=[s[t],e.role(t)];if(f<0)return[d("b","",Ft(a,t)),h,vn[p]];let[u,g,m]=[e.text("name",f),e.place(f),e.kind(f)],x={wait:"waiting in",running:"unfinished work of"}[p]??m,w=["scope","phase",m==="kernel"?"result":"shape"],k=p==="event"&&m==="op"?a.launchedBy(t).length:0,b=u!==e.label(f)&&d("span","muted",` ${u}`),y=n[t]-n[l[t]];return[d("span","",`${x} `,d("b","",e.label(f)),b),h+(o[t]>=0?` \xB7 ${N(o[t])}`:""),g&&d("code","",`${g.label} ${g.code}`),w.map($=>e.text($,f)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${G(k,"kernel")}`,m==="kernel"&&`launched by ${e.text("op",f)}${y>0?`, ${O(y)} earlier`:""}`]}function $n(a,t,e){let{count:s,length:n,shared:i}=a.profile.bars,[o,r]=a.block(t),l=Array.from({length:r-o},(h,f)=>o+f),c=l.reduce((h,f)=>h+s[f],0);return[d("b","",`${G(c,"event")}, merged`),e,...l.slice(0,ae).map(h=>`${Ft(a,h)}: ${O(n[h]-i[h])}`),l.length>ae&&`and ${l.length-ae} more`]}function E(a,t,e=0,s=a.length){for(;e<s;){let n=e+s>>>1;a[n]>t?s=n:e=n+1}return e}function X(a,{clientX:t}){let{left:e,width:s}=a.getBoundingClientRect();return(t-e)/s}function Kt(a,t){a.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(X(a,e),e),n=new AbortController,i={signal:n.signal},o=!1,r=l=>{o||=Math.hypot(l.x-e.x,l.y-e.y)>3,o&&s.move(X(a,l),l)};a.setPointerCapture(e.pointerId),a.addEventListener("pointermove",r,i),a.addEventListener("pointerup",l=>o||s.click?.(l),i),a.addEventListener("lostpointercapture",()=>n.abort(),i)}),a.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var Mn=4;function Ze({timeline:{hosts:a}}){return new Set(a.length<=Mn?a.keys():[])}function Je({kind:a,track:t}){return a==="events"&&t===0}function Qe(a,t,e,s){let n={type:"button",class:"name host fold",style:`height:${a.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return d("button",n,t.name)}function ts(a,{top:t,height:e},s){a.tint(.07,[0,t,a.width,e]),a.write(s.detail,4,t+e/2+1,a.width-8,void 0,.65)}var W=18,Y=16,es=30,jt=2,le=[0,.16,-.12],ut=class{lanes=[];rows=[];allRows=[];height=W;litBefore;litEvents=0;constructor(t,e=Ze(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(o=>le.map(r=>pt(o).map(l=>Math.round(l+Math.abs(r)*((r>0?255:0)-l)))));this.pixels=Int32Array.from(i,([o,r,l])=>o|r<<8|l<<16),this.inks=i.map(Ot),this.shadeOfSite=Uint8Array.from(t.sites.name,(o,r)=>["op","kernel","span"].includes(t.kind(r))?o%le.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let o=0;o<s.start.length;o++){let r=s.length[o]-(s.merged[o]?s.shared[o]:0);this.busyBefore[o+1]=this.busyBefore[o]+r}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*le.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let r=e[o]<0?0:t[e[o]];i[o+1]=i[o]+r,r&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,r=E(i,s,t,e),l=r<e?Math.max(o.start[r]-s,0):1/0,c=r>t?s-i[r-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?r:r-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[E(e,e[t]-.5,n,i),E(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],r=(c,h,f)=>s*(n[c]-h||c-f),l=-1;for(let c=0;c<n.length;c++)o[c+1]===o[c]||i[c]!==this.eventRole||r(c,t,e)>0&&(l<0||r(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:o,to:r}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=o;l<r;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],W];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let r=2*jt+(s?0:Y);this.lanes.push({name:"",top:this.height,height:r,heads:e.host}),this.height+=r}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*jt,band:e},this.lanes.push(n));let i=s&&!Je(e),o={...t,top:n.top+(i?jt:n.height-jt)};this.allRows.push(o),!i&&(this.rows.push(o),n.height+=Y,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:es,counter:t}),this.height+=es}};var ss=56<<24|9474192,ns=.4;function is(a,{from:t,to:e},s,n,i,o){let{profile:r,busyBefore:l,litBefore:c,pixels:h}=a,{start:f,length:p,merged:u}=r.bars,g=E(f,n+i*s.length,t,e),m=E(r.ends,n-.5,t,e);for(;m<g;){let x=(f[m]-n)/i,w=p[m]>=i,k=Math.max(w?Math.round(x):Math.floor(x),0),b=m+1;if(w)u[m]&&(b=E(f,f[m],b,g));else for(b=E(f,n+(k+1)*i,b,g);p[b-1]>=i;)b--;let y=l[b]-l[m],$=!c||c[b]>c[m],S=m;c&&$?S=E(c,c[m],m,b+1)-1:w||(S=E(l,l[m]+y/2,m+1,b)-1);let F=c?1:Math.min(y/(w?p[m]:i),1),lt=Math.round(255*(ns+(1-ns)*F)),V=$?lt<<24|h[a.colour(S)]:ss,q=k+1;if(w){let K=Math.round(x+p[m]/i);if(q=Math.min(K-k>3?K-1:K,s.length),s.fill(V,k,Math.max(q,0)),u[m])for(let ct=k+3;ct<q;ct+=4)s[ct]=0}else(V!==ss||!s[k])&&(s[k]=V);(w||b===m+1)&&o?.(S,k,q,$),m=b}}var ce="#2f80ed",rt=class{element=d("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=d("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(r=>Math.round(r*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let r=this.measure(t),l=r<=n?t.length:Math.floor(t.length*n/r)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(r<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,r)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[r]),this.width)]).filter(([o,r])=>r>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,r]of i)n.rect(o,e,r-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#s];if(!e.length)return n;let r=new ImageData(i,e.length),[l,c]=[new Int32Array(r.data.buffer),this.width/i],h=this.#e/i,f=Math.round(this.#t/h)*h;return e.forEach((p,u)=>{let g=l.subarray(u*i,(u+1)*i);is(t,p,g,f,h,(m,x,w,k)=>{n.push({bar:m,left:x*c,right:w*c,isLit:k,row:u})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(r,0,0),e.forEach(({top:p},u)=>{this.pen.drawImage(o,0,u,i,1,0,p,this.width,s)}),n}};var Wt=Y-1,Sn=90,On=300;function os(a,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:r,height:l}=a,c=(p,u)=>p+u>s+W&&p<s+l,h=En(a,e);o.save(),o.beginPath(),o.rect(0,W,r,l),o.clip(),o.translate(0,-s);for(let p of t.lanes.filter(({top:u,height:g})=>c(u,g)))a.tint(.12,[0,p.top,r,1]),p.counter&&Rn(a,e,p,p.counter,t.profile.data.tones),p.band?.kind==="kernels"&&An(a,t.profile.unknown(p.band),p),p.heads!==void 0&&t.open.has(p.heads)&&ts(a,p,t.profile.data.timeline.hosts[p.heads]);let f=t.rows.filter(({top:p})=>c(p,Y));for(let{bar:p,left:u,right:g,isLit:m,row:x}of a.bars(t,f,Wt)){let{top:w,band:k}=f[x],{length:b,merged:y}=t.profile.bars;if(k.kind==="spans"&&!b[p])Tn(a,u,w);else if(g-u>24){let $=m&&!y[p]?t.inks[t.colour(p)]:void 0,S=w+Wt/2+.5;a.write(Ft(t,p),u+3,S,g-u-6,$,m?1:.5)}}return i&&Nn(a,t,i),o.restore(),n&&de(a,n,!0),h}function En(a,t){let e=Math.max(t.span*Sn/a.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let r=Math.round(a.x(o)),l=(i?"+":"")+U(o-i,n,t.end-i);a.tint(.08,[r,0,1,a.height]),r+4+a.measure(l)<a.width&&a.write(l,r+4,W/2,a.width,void 0,.65)}return i}function An(a,t,{top:e,height:s}){for(let[n,i]of a.hatch(t,e+1,s-1)){let o=i-n>220?"unknown: kernels not traced":"unknown",r=a.measure(o);if(r+12>i-n)continue;let l=(n+i-r)/2;a.pen.clearRect(l-3,e+s/2-6,r+6,13),a.write(o,l,e+s/2+1,r,void 0,.6)}}function Tn({pen:a,theme:t},e,s){a.fillStyle=t.ink,a.beginPath(),a.moveTo(e-3.5,s),a.lineTo(e+4.5,s),a.lineTo(e+.5,s+7),a.fill()}var he=new WeakMap;function Dt(a){let[t,e]=he.get(a)??[a.isBytes?0:1/0,-1/0];if(!he.has(a)){for(let s of a.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);he.set(a,[t,e])}return[t,e]}function Rn({pen:a,width:t},e,{top:s,height:n},i,o){let[r,l]=Dt(i),{time:c,value:h}=i,f=m=>s+4+(n-8)*(l>r?(l-m)/(l-r):.5),[p,u]=[new Path2D,new Path2D],g=E(c,e.start);for(let m=0;m<t;m++){let x=g?h[g-1]:NaN,w=x;for(let y=e.timeAt((m+1)/t);c[g]<=y;g++){let $=h[g];($<x||Number.isNaN(x))&&(x=$),($>w||Number.isNaN(w))&&(w=$)}if(Number.isNaN(x))continue;let[k,b]=[w,x].map(y=>f(Math.min(Math.max(y,r),l)));p.rect(m,k-.75,1,b-k+1.5),u.rect(m,b,1,s+n-b)}a.fillStyle=o.transfer,a.fill(p),a.globalAlpha=.15,a.fill(u),a.globalAlpha=1}function Nn(a,t,{bar:e,call:s,kernels:n}){let{pen:i}=a,{bars:o,ends:r}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let f=a.x(o.start[h]);return{left:f,width:Math.max(a.x(r[h])-f,1),top:t.rowOf(h).top}};i.strokeStyle=i.fillStyle=a.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,On)])){let{left:f,width:p,top:u}=l(h);i.lineWidth=h===e?2:.6,i.strokeRect(f,u,p,Wt)}let c=new Map;for(let h of n){let{band:f}=t.rowOf(h),p=c.get(f);(p===void 0||o.start[h]<o.start[p])&&c.set(f,h)}i.lineWidth=1.25;for(let h of c.values()){let[f,p]=[l(s),l(h)],[u,g]=[f.left+Math.min(f.width/2,4),f.top+Wt],[m,x]=[p.left+Math.min(p.width/2,4),p.top-5];i.beginPath(),i.moveTo(u,g),i.bezierCurveTo(u,(g+x)/2+6,m,(g+x)/2-6,m,x),i.stroke(),i.fill(new Path2D(`M${m-3.5} ${x-1}h7l-3.5 7z`))}}function de(a,[t,e],s){let{width:n,height:i}=a,[o,r]=[a.x(t),a.x(e)];a.tint(.13,[o,0,r-o,i],ce);for(let p of[o,r-1])a.tint(1,[Math.round(p),0,1,i],ce);if(!s||r<0||o>n)return;let l=O(e-t),c=a.measure(l)+10,h=(Math.max(o,0)+Math.min(r,n))/2,f=Math.min(Math.max(h-c/2,0),n-c);a.tint(1,[f,1,c,W-3],"#1967d2"),a.write(l,f+5,W/2,c,"#fff")}var mt=5,rs=4,Ht=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new rt(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#s(X(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),Kt(s,n=>{let{start:i,end:o,limit:r,span:l}=t,c=this.#s(n),h={start:o,end:i}[c]??n*r;return{move(f){let[p,u]=[Math.min(Math.max(f,0),1)*r,(f-n)*r];c==="inside"?t.show(i+u,o+u):t.show(Math.min(h,p),Math.max(h,p))},click:()=>t.show(n*r-l/2,n*r+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,r=(o-4)/2,l=t.allRows.filter(({band:p})=>p.host<=0),c=[...I(l,({band:p})=>p).values()].flatMap(p=>p.slice(0,rs)).filter(({band:p})=>p.kind==="kernels"||p.kind==="events"&&!p.track).slice(0,4*rs).map(p=>({...p,top:p.band.kind==="kernels"?2+r:2}));if(c.some(({band:p})=>p.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+r,r),s.bars(t,c,r-1),e&&de(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),i-3),f=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,o],"#000"),s.tint(.65,[f,0,i-f,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,f-h,o-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,r,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||o<r-mt||o>l+mt?"outside":l-r<3*mt?"inside":o<r+mt?"start":o>l-mt?"end":"inside"}};var as=60,Ln=16,pe={KeyW:(a,t,e)=>a.zoom(Math.exp(-t/250),e),KeyS:(a,t,e)=>a.zoom(Math.exp(t/250),e),KeyA:(a,t)=>a.pan(-t/900),KeyD:(a,t)=>a.pan(t/900)};function ls(a,t,e,s){let n;t.addEventListener("pointermove",c=>n=X(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let h=c.deltaMode?Ln:1,[f,p]=[c.deltaX*h,c.deltaY*h],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(f)>Math.abs(p))){if(e.isWhole)return;e.pan((f||p)/t.clientWidth)}else if(u||a.matches(":focus")&&!(e.isWhole&&p>0)){let g=u&&Math.abs(p)<40?p/100:p/300;e.zoom(Math.exp(Math.min(Math.max(g,-1),1)),X(t,c))}else return;L(c)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,r=!1,l=()=>{let c=performance.now();for(let[h,f]of o)c<=f||(pe[h](e,Math.min(c-f,100),n??s()),o.set(h,c));r=o.size>0,r&&requestAnimationFrame(l)};a.addEventListener("keydown",c=>{if(j(c))return o.clear();c.code in pe&&(L(c),!o.has(c.code)&&(o.set(c.code,performance.now()+as),pe[c.code](e,as,n??s()),r||l()))}),a.addEventListener("keyup",c=>o.delete(c.code)),a.addEventListener("blur",()=>o.clear())}var Ut=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var Pn=3,Gt=class{focus;onFocus=()=>{};redraw=kt(()=>this.#h());#t;#e;#s;#n;#i=d("div","corner");#o=d("div","names");#r=d("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new ut(t.profile),this.view=new Ut(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new rt(e),this.#n=new Ht(this.view,e);let n=this.#s.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=d("div",{class:"frame",...i},this.#n.element,this.#r),v(this.#r,this.#o,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),ls(this.element,n,this.view,()=>this.#a()),Kt(n,(o,r)=>this.#p(o,r)),n.className="lanes",n.addEventListener("pointermove",o=>this.#f(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new ut(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:i}=this.scene.rowOf(t),o=i+Y-n;this.#r.scrollTop=Math.min(Math.max(s,o),i-W),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,r)=>[Math.min(o[0],r[0]),Math.max(o[1],r[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let o=this.scene.open.has(n);return Qe(s,t[n],o,r=>{this.setFocus(-1),this.#c(r?[...t.keys()]:[n],!o),this.#o.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:In(s)};return d("div",i,s.name)});v(this.#o,this.#i,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#s,this,this.#t],{clientHeight:o,scrollTop:r}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let l=os(t,s,e,{scroll:r,range:i,focus:n});this.#i.textContent=l?U(l,e.span*10):"",this.#n.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#s,o=t.clientY-n.getBoundingClientRect().top,r=o<W?-1:o+this.#r.scrollTop,l=e.timeAt(X(n,t)),c=Pn*e.span/i,h=s.rows.find(({top:f})=>r>=f&&r<f+Y);return{time:l,isRuler:r<0,edge:r<0?this.#t.range?.findIndex(f=>Math.abs(f-l)<2*c)??-1:-1,lane:s.lanes.find(({top:f,height:p})=>r>=f&&r<f+p),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:r,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let p=r<0?i:s.range?.[1-r]??i;return{move:u=>{let g=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(p,g),Math.max(p,g)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:f}]=[n,this.#r];return{move:(p,{clientY:u})=>{n.show(c+(t-p)*h,c+(1+t-p)*h),this.#r.scrollTop=f+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#d(t),r=s||t.shiftKey,l=o>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":r?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),h=c&&c.start[E(c.end,e)]<=e,f=i?.counter?E(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...zt(this.scene,o));else if(i?.counter&&f>=0){let{name:p,value:u,time:g,isBytes:m}=i.counter,x=`since ${U(g[f],this.view.span/1e3)}`;this.#e.show(t,d("b","",`${p} = ${(m?N:Jt)(u[f])}`),x)}else i?.band?.kind==="kernels"&&h?this.#e.show(t,d("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function In({name:a,band:t,counter:e}){return e?.isBytes?`${a}: live arrays, up to ${N(Dt(e)[1])}`:e?`${a}: a counter, from ${Dt(e).map(Jt).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?a:`${a}: gaps are Python`}var _n=.004,Cn=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Bn={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},Fn={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Xt=class{#t;#e;#s=bt("Search events",()=>this.#o());#n=d("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new Gt(t,e,s),{view:o}=i,r=Cn.map(([m,x])=>d("span","",d("kbd","",m),` ${x}`)),l=t.profile.data.isForeign?Fn:Bn,c=Object.entries(l).map(([m,x])=>d("span","",st(t.profile.data.tones[m]),x)),h=d("div",{class:"help",hidden:!0},d("div","legend",...r),d("div","legend",...c)),f=T("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),p=d("span","controls",this.#s,T("\u2212","Zoom out (S)",()=>o.zoom(2)),T("+","Zoom in (W)",()=>o.zoom(.5)),T("all","Show everything (0)",()=>o.show(0,o.limit)),T("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),u=m=>{f.ariaExpanded=`${m}`,i.element.hidden=p.hidden=this.#n.hidden=!m,h.hidden=!0};u(!0);let g=d("div","toolbar",f,n,this.#n,p);this.element=d("section","timeline",g,h,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",m=>this.#l(m)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",m=>this.#c(m)),t.listeners.add(m=>this.#i(m)),this.#a()}#i({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#s.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:r,view:l}=i,c=r.nextLit(l.start,-1,1),h=c<0?r.nextLit(l.start,-1,-1):c;h>=0&&l.include(...i.times(h))}i.redraw()}#o(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let l=[...[t.kind(o),t.text("name",o),t.text("scope",o)],t.label(o)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(o,r)=>n(r));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=zt(t,e.bar);v(this.#n,n," \xB7 ",i)}else if(t.litBefore){let n=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";v(this.#n,`${G(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";v(this.#n,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")L(t),this.#s.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!j(t)){L(t);let o=t.shiftKey?-1:1,r=i?e.times(i.bar)[0]:o>0?n.start:n.end,l=s.nextLit(r,i?.bar??-1,o),c=l<0?s.nextLit(-o*(1/0),-1,o):l;if(c<0||!s.litBefore)return;let[h,f]=e.times(c),p=f-h;p&&p<_n*n.span&&n.frame(h-8*p,f+8*p),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(i?L(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!j(t)&&(L(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,r=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(o)if(t){let[{from:c,to:h},[f,p]]=[n.rowOf(o.bar),n.block(o.bar)],u=t>0?p:f-1;l=u>=c&&u<h?n.block(u)[0]:-1}else{let c=r[r.indexOf(n.rowOf(o.bar))+e];l=c?n.nearest(c,s.times(o.bar)[0],1/0):-1}else{let c=r.find(({band:h})=>h.kind==="events")??r[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var at=14,Vt=class{element=d("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=v(this.element,...s.map(p=>p&&d("div","",p)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,r]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,h=o+at+l<i.width?o+at:o-at-l,f=r+at+c<i.height?r+at:r-at-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(f,0)}px`}hide(){this.element.hidden=!0}};var fe=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],cs={report:fe,page:fe,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function ue(a,t,e){let s=d("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>zn(u,t)});a.attachShadow({mode:"open"}).append(d("style","",De,...Ce),s);let[n,i]=[new St(s),new Vt],{data:o}=t.profile,r=cs[e]===fe,l=t.profile.ends.length>0||o.timeline.counters.length>0,c=cs[e].filter(u=>r?u==="Devices"?o.deviceTables.length>0:o.isForeign&&u==="Source"?o.source.length>0:o.isForeign&&u==="Kernels"?o.hasKernels:u==="Timeline"?l:o.source.length>0||l:!0),h=new $t(t,e==="counts"),f={Source:()=>new Ct(t),Branches:()=>new yt(t,h),Flame:()=>new At(t,h,i),Ops:()=>new ft(t,"ops"),Kernels:()=>new ft(t,"kernels"),Devices:()=>new Mt(t)},p=c.filter(u=>u in f).map(u=>[u,f[u]()]);for(let{name:u,document:g,View:m}of r?Be:[])o[g]&&p.push([u,new m(t,i)]);if(r&&s.append(Me(o),Oe(t),Se(o)),r&&s.append(...Fe(t,i)),c.includes("Timeline")){let u=p.length?void 0:te(t);s.append(new Xt(t,n,i,u).element)}if(p.length){let{element:u,refresh:g}=qe(t,Object.fromEntries(p),te(t));h.onChange=g,s.append(u)}r&&s.append(ke(t)),s.append(ve(t,r),i.element)}function zn(a,t){let e=a.key===" "||a.key==="Enter",s=!(a.shiftKey||a.ctrlKey||a.metaKey||a.altKey);a.key==="Escape"&&Object.keys(t.selection).length?(L(a),t.select({})):e&&s&&a.stopPropagation()}var me=.01,Kn=2e4,jn=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],Wn=["host","python","compile","dispatch","transfer"],Dn=["device","rough","runs","roughRuns"],hs=new WeakMap;function ds(a,t,e){let{sites:s,data:n}=a,{amounts:i,doubtful:o}=ps(a,t,e),{count:r}=i;Hn(a,i);for(let h of[i.device,i.rough]){let f=h.slice();h.forEach((p,u)=>h[u]=f[s.kernel[u]]*s.part[u])}let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Xn(h,t,e)>me*(e-t));for(let h=0;h<a.siteCount;h++){r[h]=Math.round(r[h]*1e6)/1e6,n.isForeign&&(i.waited[h]+=i.device[h]);let f=a.kind(h)==="op"&&r[h]>0;i.unseen[h]=+(f&&(l||s.unseen[h]>0))}let c=o>me*(e-t);return{amounts:i,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function ps(a,t,e){let{bars:s,ends:n,data:i}=a,o=jn.map($=>[$,new Float64Array(a.siteCount)]),r=Object.fromEntries(o),{python:l,compile:c,dispatch:h,transfer:f,waited:p,host:u,device:g,count:m}=r,x={python:l,compile:c,dispatch:h,transfer:f,sync:f,wait:p},w=Object.keys(i.tones).map($=>x[$]),[k,b]=["event","wait"].map($=>i.roles.indexOf($)),y=0;for(let[$,S]of a.rows.entries()){let{band:F,depth:lt,from:V,to:q}=S;if(F.kind==="steps"||F.kind==="running")continue;let K=i.timeline.hosts[F.host]?.weight??1,ct=E(s.start,e-.5,V,q);for(let A=E(n,t-.5,V,q);A<ct;A++){let[z,Z]=[s.site[A],s.length[A]],[Q,tt]=[Math.max(s.start[A],t),Math.min(n[A],e)];if(z<0||Z&&Q===tt)continue;let H=Z?(tt-Q)/Z:1,J=Z-s.shared[A],ge=a.kind(z),ms=s.role[A]===k;if(ge==="kernel"){let xt=(J-s.overlap[A])*H,ht=H<1?Gn(a,S,A,Q,tt):xt;g[z]+=(ht??xt)*K,ht===void 0&&(r.rough[z]+=xt*K);let et=(s.merged[A]?J:Z)*H*K;r.runs[z]+=et,s.merged[A]&&(r.roughRuns[z]+=et)}else{let ht=H<1&&J>0&&J<Z?Un(a,$,A,Q,tt):J*H,et=(ht??J*H)*K;ht===void 0&&(y+=Math.min(J,s.shared[A],tt-Q,Z-(tt-Q))),s.role[A]===b&&!lt&&["op","transfer"].includes(ge)||(u[z]+=et);let we=w[s.tone[A]];!i.isForeign&&we&&F.track===0&&(we[z]+=et),i.isForeign&&F.kind!=="spans"&&((F.kind==="kernels"?p:r.unsplit)[z]+=et)}ms&&(m[z]+=(s.merged[A]?s.count[A]*H:1)*K,r.events[z]+=s.count[A]*H*K,r.bytes[z]+=Math.max(s.value[A],0)*(s.merged[A]?H:1)*K)}}return{amounts:r,doubtful:y}}function Hn(a,t){let{sites:e,siteCount:s,data:n}=a,i=hs.get(a)??ps(a,-1,n.timeline.end+1).amounts;hs.set(a,i);let o=new Float64Array(s);e.device.forEach((r,l)=>o[e.kernel[l]]+=r);for(let r=0;r<s;r++){if(i.host[r]>e.host[r])for(let c of Wn)t[c][r]*=e.host[r]/i.host[r];if(!(i.device[r]>o[r]))continue;let l=o[r]/i.device[r];for(let c of Dn)t[c][r]*=l;l<1-me&&(t.rough[r]=t.device[r],t.roughRuns[r]=t.runs[r])}}function Un({bars:a,ends:t,rows:e},s,n,i,o){let r=e.at(s+1);if(a.merged[n]||r?.band!==e[s].band||r.band.kind!=="events")return;let l=o-i,c=E(a.start,o-.5,r.from,r.to);for(let h=E(t,i,r.from,r.to);h<c;h++){if(a.merged[h])return;a.start[h]<a.start[n]||(l-=Math.min(t[h],o)-Math.max(a.start[h],i))}return l}function Gn(a,t,e,s,n){let{bars:i,ends:o,sites:r,data:l}=a,c=Object.keys(l.tones).indexOf("collective"),h=x=>r.holds[i.site[x]]?2:+(i.tone[x]===c),f=[];if(t.band.process<0)return 0;for(let{band:x,from:w,to:k}of a.rows){if(x.process!==t.band.process)continue;let b=E(i.start,n-.5,w,k);for(let y=E(o,s,w,k);y<b;y++)if(a.kind(i.site[y])==="kernel"){if(i.merged[y]||f.length>2*Kn)return;f.push([Math.max(i.start[y],s),h(y),1]),f.push([Math.min(o[y],n),h(y),-1])}}let[p,u]=[h(e),[0,0,0]],[g,m]=[0,s];for(let[x,w,k]of f.sort((b,y)=>b[0]-y[0]))u.findIndex(b=>b>0)===p&&(g+=(x-m)/u[p]),u[w]+=k,m=x;return g}function Xn(a,t,e){let s=0;for(let n=0;n<a.start.length;n++)s+=Math.max(Math.min(a.end[n],e)-Math.max(a.start[n],t),0);return s}async function gt(a){let t=new Blob([a]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,r)=>r?.$?r.$==="float"?Vn(i,r):Yn(i,r):r)}function fs(a){let t=atob(a),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function Vn(a,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=a[t+n*e+i];return new Float64Array(s.buffer)}function Yn(a,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?a.slice(e,e+s):new Uint8Array(s);let r=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&r.fill(i);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let f=0;f<s;f++)r[f]+=a[h+f]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let h=a[e+l]&1&&n;r[l]=c+=h?-(r[l]+1)/2:r[l]/2}return r}var wt=class{selection={};detail="";listeners=new Set;#t;#e;#s=[];constructor(t,e){this.original=t,this.profile=new nt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?ds(e,...t):He(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(o=>this.isPicked(o)),i=new Uint8Array(s.parent.length);s.parent.forEach((o,r)=>{i[r]=+(n[s.steps.place[s.step[r]]]||i[o]>0)}),this.#e=Uint8Array.from(s.ofSite,(o,r)=>{let l=[void 0,t.text("name",r),t.text("op",r)];return+((!this.hasLine||i[o]>0)&&l.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0){return new Bt(this.profile,this.totals,t,e)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,r])=>r!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#n({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#s=t,this.profile=new nt(re(this.original,t)),this.#n({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#n({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#n({});try{this.original=await gt(await this.kernel.fetchAll()),this.profile=new nt(re(this.original,this.#s)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#n({data:this.detail==="done"})}}#n(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function qn(a){let t=`[data-nbprof="${a}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||Zn(s)}async function Zn(a){Object.assign(a,{nbprofStarted:!0});let[t,e]=a.children,{view:s="",link:n=""}=a.dataset,i=d("div");try{let o=new dt(()=>globalThis.nbprofLinks?.get(n)),r=new wt(await gt(fs(e.textContent??"")),o);a.append(i),ue(i,r,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])a.addEventListener(l,()=>r.linkChanged())}catch(o){i.remove(),a.append(us(o))}}var Jn={async render({model:a,el:t}){let e=t.appendChild(d("div"));t.classList.add("nbprof-widget");try{let s=new dt(()=>a),n=new wt(await gt(qt(a.get("_data"))),s),i=()=>n.select(a.get("selection"),s);return ue(e,n,a.get("_shows")),i(),a.on("change:selection",i),()=>a.off("change:selection",i)}catch(s){e.replaceWith(us(s))}}};function us(a){return console.error(a),d("div",{role:"alert"},`nbprof could not draw its interactive report: ${a}`)}return ys(Qn);})();
