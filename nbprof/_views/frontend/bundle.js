"use strict";var nbprof=(()=>{var ae=Object.defineProperty;var Vs=Object.getOwnPropertyDescriptor;var Ys=Object.getOwnPropertyNames;var qs=Object.prototype.hasOwnProperty;var Js=(r,t)=>{for(var e in t)ae(r,e,{get:t[e],enumerable:!0})},Zs=(r,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of Ys(t))!qs.call(r,n)&&n!==e&&ae(r,n,{get:()=>t[n],enumerable:!(s=Vs(t,n))||s.enumerable});return r};var Qs=r=>Zs(ae({},"__esModule",{value:!0}),r);var Di={};Js(Di,{start:()=>ji,widget:()=>Wi});function p(r,t={},...e){let s=document.createElement(r),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,o]of n)typeof o=="function"?s.addEventListener(i.slice(2),o):o!==void 0&&o!==""&&s.setAttribute(i,String(o));return $(s,...e)}function $(r,...t){return r.replaceChildren(...t.filter(Boolean)),r}function N(r,t,e,s=""){let n=typeof r=="string"&&r.length===1;return p("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},r)}function z(r,t,e){let s=p("select",{"aria-label":r,onchange:e,onkeydown:Be});return $(s,...t.map(n=>p("option",{},n))),{select:s,element:p("label","",r,s)}}function lt(r,t){return p("input",{type:"search",...{placeholder:r,"aria-label":r,spellcheck:"false"},oninput:t,onkeydown:Be})}function Be(r){let t=r.key.length===1&&"acvxyz".includes(r.key.toLowerCase());r.key==="Escape"||r.key==="Enter"&&r.shiftKey||(t||!(r.ctrlKey||r.metaKey))&&r.stopPropagation()}function B(r){r.preventDefault(),r.stopPropagation()}function U(r){return r.ctrlKey||r.metaKey||r.altKey}function T(r){return r.split(/`([^`]+)`/).map((t,e)=>e%2?p("code","",t):t)}function Ot(r){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,r()}))}}var wt=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:o,error:a},[l]=[])=>{o===e&&(t.off("msg:custom",i),l?s(le(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function le(r){return new Uint8Array(r.buffer,r.byteOffset,r.byteLength)}var q=20,ce=40,R=class{#t=[];#e=[];#n=p("div",{class:"row head",role:"row"});#s=p("div",{class:"body",role:"rowgroup"});#o="";#i=-1;#r=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#r&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:o=>this.#d(o)};this.element=p("div",i,this.#n,this.#s),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#o]=[t,e,s],this.#i=Math.min(this.#i,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#n.children].findIndex(i=>i.matches(":focus-within"));$(this.#n,...t.map(tn)),this.#n.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#n.offsetHeight;this.#a=n>0?void 0:t;let i=t*q;if(!(t<0||n<=0)&&(i<s.scrollTop||i+q>s.scrollTop+n)){let o=i<s.scrollTop?i:i+q-n;s.scrollTop=e?i-q*Math.floor(n/q/2):o,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/q,this.#e.length);return Math.max(Math.floor(t/ce)-1,0)*ce}#l(){let t=this.#r=this.#c(),e=t+3*ce+Math.ceil(this.element.clientHeight/q),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));$(this.#s,...s.length?s:[p("div","nothing",this.#o)]),this.#s.style.paddingTop=`${t*q}px`,this.#s.style.height=this.#e.length?`${this.#e.length*q}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#i}`)}#h(t,e){let s=t.cells().map((i,o)=>{let a={class:this.#t[o].style,role:"gridcell"};return p("div",a,...[i].flat())}),n=i=>{let o=i.target.matches(".twisty");!o&&i.detail===1&&String(getSelection())||(this.#i=e,(o||i.detail===2?t.toggle:t.choose)?.())};return p("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#i?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||U(t)||t.shiftKey)return;let[e,s]=[this.#i,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/q)-2,o=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+i),PageUp:()=>this.#p(e-i),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(o()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(B(t),a[t.key]())}#p(t){this.#i=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#i,!1)}};function tn({title:r,style:t,meaning:e,sort:s,sorted:n}){return p("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?p("button",{type:"button",onclick:s},r):r)}var ze=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function O(r,t=0){let[e,s]=r.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function S(r){if(Number.isNaN(r))return"unknown";for(let[t,e]of ze.slice(0,-1)){let s=r/e;if(s>=.9995)return`${O(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return r>=.5?`${O(r)} ns`:"0"}function Q(r,t,e=r){if(!r)return"0";let[s,n]=ze.find(([,o])=>e>=o)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${O(r/n,Math.max(i,0))} ${s}`}function _(r){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=r/e;if(s>=.9995)return`${O(s,s>=9.95?0:1)} ${t}`}return`${O(r)} B`}function P(r,t){let e=t?r/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function G(r,t){return`${O(r)} ${t}${r===1?"":"s"}`}function he(r){return Number.isInteger(r)&&Math.abs(r)<1e15?O(r):String(Number(r.toPrecision(4)))}function st(r,t){let e={E:1e18,P:1e15,T:1e12,G:1e9,M:1e6,k:1e3};for(let[s,n]of Object.entries(e)){let i=r/n;if(i>=.9995)return`${O(i,i>=9.95?0:1)} ${s}${t}`}return`${O(r)} ${t}`}function L(r,t,e,s=S){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,o])=>{let a=`width:${100*o/e}%;background:${r[i]}`;return p("i",{style:a,title:`${i}: ${s(o)}`})});return p("span","meter",...n)}function nt(r){return p("i",{class:"swatch",style:`background:${r}`})}var en=.1,sn=200,nn=30,St=class{#t;#e;#n=new R("Branches","treegrid");#s=new Map;element=this.#n.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let d=i?.parent;d;d=d.parent)this.#s.set(d.key,!0);let o=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let d;d=l.pop();){let f=e.children(d),m=!e.isBottomUp&&d.total[s]>en*o&&a.length<sn,w=this.#s.get(d.key)??m;if(d===i&&(c=a.length),a.push(this.#i(d,o,f.length?w:void 0)),w)for(let u=f.length;u--;)l.push(f[u])}let h=this.#t.totals.isRange?"in this range":"here";this.#n.show(this.#o(),a,`There are no such events ${h}.`),i&&this.#n.reveal(c)}#o(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},o={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?o:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:o,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#i(t,e,s){let[n,i]=[this.#t,this.#e],{key:o,depth:a,kind:l,name:c,library:h,place:d,total:f}=t;return{cells:()=>{let{measure:b,isBottomUp:k,counted:x}=i,{self:y,total:v}=i.amounts(t),M=i.label(t),A=b==="calls"||b==="count",j=b==="device"?"device":A?"dispatch":f.mainCause,H=b==="cost"?f.parts:{[j]:f[b]},D=`margin-left:${Math.min(a,nn)*10}px`;return[f.text(b),f[b]>=e/200&&e>0&&P(f[b],e),L(n.profile.data.tones,H,e,A?O:S),(k?v:y)?.text(b),(n.profile.data.isForeign?y:f).text(l?"count":x),[p("span",{class:s===void 0?"leaf":"twisty",style:D}),(l||h)&&p("span","tag",l||h),d&&!h&&p("span","muted",`${d.label} `),(c!=="<module>"||!d?.code)&&p(d&&!h?"b":"span","",`${M} `),M!==c&&p("span","muted",c),d&&p("span",h?"muted":"",h?d.label:d.code)]]},depth:a,open:s,toggle:()=>{this.#s.set(o,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:h?"library":"",marked:i.isMarked(t)}}};var Et=class{#t;#e=new Map;#n=new Map;#s=new Map;#o;constructor(t){let{instructions:e}=this.#t=t.data,s=this.#o=t.sites.whole;e?.described.site.forEach((o,a)=>this.#e.set(o,a));for(let o of this.#e.keys())this.#s.set(o,[]);s.forEach((o,a)=>this.#s.get(o)?.push(a));let[n,i]=[0,0];e?.kernels.site.forEach((o,a)=>{this.#n.set(o,{row:a,op:n,neighbour:i}),n+=e.kernels.ops[a],i+=e.kernels.inputs[a]+e.kernels.consumers[a]})}kernelOf(t){return this.#o[t]}parts(t){return this.#s.get(t)??[]}rank(t){return this.#e.get(this.#o[t])??1/0}does(t){return this.#t.instructions?.described.does[this.rank(t)]??0}hasGraph(t){return!!this.#t.instructions?.described.hasGraph[this.rank(t)]}details(t){let{instructions:e,strings:s,places:n}=this.#t,i=this.#n.get(t);if(!e||!i)return;let{kernels:o,ops:a,neighbours:l}=e,{row:c}=i,h=(m,w,u)=>({count:u,shown:Array.from({length:w},(g,b)=>({kernel:l.site[m+b],label:s[l.label[m+b]],value:s[l.value[m+b]]}))}),d=m=>({op:s[a.op[m]],does:s[a.does[m]],shape:s[a.shape[m]],place:n[a.place[m]],share:a.share[m],flops:a.flops[m],bytes:a.bytes[m]}),f=i.neighbour+o.inputs[c];return{flops:o.flops[c],bytes:o.bytes[c],ops:Array.from({length:o.ops[c]},(m,w)=>d(i.op+w)),allOps:o.allOps[c],inputs:h(i.neighbour,o.inputs[c],o.allInputs[c]),consumers:h(f,o.consumers[c],o.allConsumers[c]),hlo:e.hlo[c]}}};var ct=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,i)=>({band:s,depth:i,from:e,to:e+=n}))),this.cachedPaths=new Map,this.kernels=new Et(this)}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}label(t){return this.data.strings[this.kernels.does(t)]||this.text("name",t)}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function C(r,t){let e=new Map;for(let s of r){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var on="Also show the frames that only pass a call on",At=class{onChange=()=>{};#t;#e=()=>{this.#i.hidden=!this.#s.checked,this.onChange()};#n=z("from",["top down","bottom up"],this.#e);#s=p("input",{type:"checkbox",onchange:this.#e});#o=p("input",{type:"checkbox",onchange:this.#e});#i=p("label",{hidden:!0,title:on},this.#o,"wrappers");#r;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:o}=s.data,a=n.filter((h,d)=>s.sites.kind.includes(d)),l=o.unfolded.steps.library.some(h=>i[h]!=="");this.countsOnly=e,this.#a=z("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=z("by",c,this.#e),this.controls=[this.#n.element,...e?[]:[this.#a.element,this.#c.element],...l?[p("label","",this.#s,"library frames"),this.#i]:[]]}get isBottomUp(){return this.#n.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#s.checked?this.#o.checked?e:(this.#r?.steps!==e.steps&&(this.#r={...e,parent:e.caller}),this.#r):t}root(){let t=this.#t,{profile:e}=t,{host:s,compile:n,device:i,count:o,waited:a,uncounted:l}=t.totals.amounts,c=this.#a.select.value,h=w=>c==="all"?!(e.sites.nested[w]&&this.measure==="host"):c===e.kind(w),d=e.sitesWhere(w=>h(w)&&(s[w]||n[w]||i[w]||o[w]||a[w]||l[w])),f=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:f,depth:-1,step:-1,sites:d,total:t.sum(d)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:o}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[f,m]of C(t.sites,w=>a[w].at(c))){if(f===void 0)continue;let[w,u]=[s[o.name[f]],s[o.library[f]]],[g,b]=[i[o.kind[f]]??"",n[o.place[f]]],k=`${t.key}/${w} ${g} ${b?.file}:${b?.line}`,x=e.sum(m,!0,u!=="");h.push({key:k,parent:t,depth:l,step:f,name:w,library:u,kind:g,place:b,sites:m,total:x})}let{measure:d}=this;return h.sort((f,m)=>m.total[d]-f.total[d]||m.total.count-f.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l),i=l=>e.sum(l,!0,t.library!=="");if(this.isBottomUp){let l=h=>n[h].includes(t.step),c=t.depth?void 0:t.parent?.sites;return{self:t.total,total:c&&i(c.filter(l))}}let o=l=>e.profile.data.isForeign||s.kind[l]<0&&(t.library!==""||!s.library[l]),a=t.sites.filter(l=>!n[l].slice(t.depth+1).some(o));return{self:i(a),total:t.total}}label({kind:t,name:e,sites:s}){let{profile:n}=this.#t,i=s.find(o=>t==="kernel"&&n.text("name",o)===e);return i===void 0?e:n.label(i)}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:o}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(a=>o?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:o})=>o.some(a=>e?.[a]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,o=new Set(n.map(l=>i.place(l))),a=o.size===1?[...o][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var Tt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new R(e)),this.note=p("div","hint","These tables are of the whole profile, not of the range."),this.element=p("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let o=Object.entries(e).map(([l,c],h,d)=>({title:l,meaning:c,style:h===d.length-1?"code":h?"number":"number strong"})),a=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let d=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:d}});this.#e[i].show(o,a,"")})}};function je(r){let{tones:t}=r.profile.data,{peaks:e,rows:s,remarks:n}=r.profile.data.efficiency,i=n.map(l=>p("div","hint muted",...T(l)));if(!s.length)return p("section","",...i);let o=(l,c)=>p("tr","",...c.map(h=>p(l,"",h))),a=s.map(({device:l,compute:c,memory:h,share:d,verdict:f,place:m})=>{let w=L(t,{device:Math.min(d,1)},1,()=>P(d,1)),u=N(m.label,m.file,()=>r.toggle({place:m}),"link"),g=p("code",{title:m.code},m.code),b=o("td",[l,c,h,d<0?"":w,f,u,g]);return r.listeners.add(()=>b.classList.toggle("marked",r.isPicked(m))),b});return p("section",{class:"efficiency","aria-label":"Roofline"},p("div","",p("b","","Roofline "),p("span","muted",e)),p("table","",o("th",["device","compute","memory","","bound","line",""]),...a),...i)}var Lt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(p("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=Ke(bt(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",rn(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function rn(r){let t=r.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function bt(r){return r[0]==="#"?[1,3,5].map(t=>parseInt(r.slice(t,t+2),16)):(r.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function Ke([r,t,e]){return(.299*r+.587*t+.114*e)/255}function Nt(r){return Ke(r)>.5?"#111":"#fff"}var Rt=20,an=.001,ln=4e3,Pt=class{#t;#e;#n;#s=p("div","boxes");#o=new Map;#i="";#r="";constructor(t,e,s){this.#t=t,this.#e=e,this.#n=s,this.controls=e.controls;let n=a=>this.#l(a),i={role:"group","aria-label":"Flame graph",tabindex:0},o=()=>s.hide();this.element=p("div",{class:"flame",...i,onkeydown:n,onpointerleave:o},this.#s)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#o.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:d})=>d[e]&&`${this.#i}/`.startsWith(`${h}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:h}of i)for(let d of t.children(c)){let f=d.total[e]/n.total[e];if(!(f>=an)||this.#o.size>=ln)break;this.#a(d,h,f,s),i.push({parent:d,left:h}),h+=f}let o=!s.total[e],a=p("div","nothing",`Nothing here has any ${e} to draw.`);$(this.#s,...o?[a]:this.#o.values());let l=Math.max(...[...this.#o.keys()].map(({depth:c})=>c));this.#s.style.height=o?"":`${(l+2)*Rt}px`}#a(t,e,s,n){let{measure:i,countsOnly:o}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:d,place:f,total:m,sites:w}=t,u=o?"dispatch":m.cost?m.mainCause:"device",g=l.data.tones[d||!t.parent?"step":u],b=a&&!w.some(M=>a[M]),k=h==="compile"?`compile ${c}`:this.#e.label(t),x=!f||d?k:`${f.label} ${f.code||c}`,y=`${m.text(i)} \xB7 ${P(m[i],n.total[i])}`,v=p("div",{class:`box ${b?"dim":""} ${t.key===this.#r?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*Rt}px;background:${g};color:${Nt(bt(g))}`,onclick:M=>this.#c(t,M.detail===2),onpointermove:M=>this.#n.show(M,p("b","",`${h||d} ${h==="kernel"?M:c}`),h==="kernel"&&M!==c&&c,f&&p("code","",`${f.label} ${f.code}`),`${i} ${y}`,p("span","muted","Double-click to zoom"))},s>.015&&p("span","",`${d&&`${d}: `}${x}  ${m.text(i)}`));this.#o.set(t,v)}#c(t,e){this.#r=t.key,(e||this.#i.startsWith(`${t.key}/`))&&(this.#i=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#n.hide(),this.update()}#l(t){if(U(t)||t.shiftKey)return;let e=[...this.#o.keys()],s=e.find(({key:h})=>h===this.#r)??e[0],n=e.filter(({depth:h})=>h===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;B(t);let o=i[t.key]??s;this.#c(o,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(o.depth+1)*Rt,this.element];this.element.scrollTop=Math.min(Math.max(l,a+Rt-c),a)}};function de(r){let t=p("span","chips"),e=(s,n)=>{let i=()=>r.select({...r.selection,...n});return N(p("span","",s),"Clear this (Esc)",i,"chip")};return r.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:o}=r,[a,l]=n??[0,0],c=[o.file?.split(/[\\/]/).at(-1)??"line",o.line],h=`${S(l-a)} from ${Q(a,(l-a)/100)}`;$(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),o.name!==void 0&&e(o.name,{name:void 0}))}),t}function We(r,t){let e=p("div",{class:"left-out",role:"status"}),s="",n=()=>{let o=`${r.detail} ${r.kernel?.isLinked}`;o!==s&&$(e,...cn(r)),s=o};r.listeners.add(n),n();let i=t?r.profile.data.notes:[];return p("footer","",...i.map(o=>p("div","",...T(o))),e)}function cn(r){let{leftOut:t}=r.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return r.detail==="waiting"&&r.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:r.detail==="done"||!r.kernel?[e]:!r.detail&&r.kernel.isLinked?[e,N("Load the rest","Zooming in does this too",()=>{r.askForDetail()},"link")]:[e,...T('For all of it, run the cell again or use `p.save("report.html")`.')]}function He({title:r,counts:t}){return p("header","",p("b","wall",r),p("span","muted",t.join(" \xB7 ")))}function Ue({wall:r,causes:t,tones:e}){if(!r||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:o})=>[i,o])),n=t.map(({name:i,time:o,meaning:a})=>p("span",{title:a,class:o?"":"muted"},nt(e[i]),`${i} ${S(o)} `,o>0&&p("span","muted",P(o,r))));return p("section","split",L(e,s,r),p("div","legend",...n))}function Ge(r){let{findings:t,otherFindings:e,verdict:s}=r.profile.data;return p("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>hn(r,n,i+1)),e&&p("p","muted",...T(e)),s&&p("p",`verdict ${s.isHealthy?"healthy":""}`,p("b","",`${s.title} `),...T(s.text)))}function hn(r,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[o,...a]},l){let c=p("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),h=d=>{if(d.target.matches(".link"))return;let f=c.open&&r.isPicked(o);c.open&&!f&&d.preventDefault(),r.pick(f?{}:{place:o})};return r.listeners.add(()=>c.classList.toggle("marked",r.isPicked(o))),$(c,p("summary",{onclick:h},p("span","title",`${l}. `,...T(t)),p("span","worth",n),De(r,o)),p("div","explanation",o.code&&p("div","",p("code","",o.code)),e&&p("div","",...T(e)),s&&p("div","",p("b","","Fix: "),...T(s)),a.length>0&&p("div","muted","See also",...a.map(d=>De(r,d)))))}function De(r,t){return N(t.label,t.code||t.file,()=>r.toggle({place:t}),"link")}var Ye=42,dn=4,Xe="http://www.w3.org/2000/svg";function qe(r,t,{inputs:e,consumers:s},n){let i=p("div",{class:"kernel-graph",role:"group","aria-label":"Neighbours"}),o=a=>{let[l,c]=[e,s].map(({shown:d,count:f})=>{let m=f>a+1?d.slice(0,a):d,w=m.map(b=>pn(r,b,n)),u=`${O(f-m.length)} more`,g=()=>{o(1/0),t.focus({preventScroll:!0})};return m.length<d.length?w.push(N(u,"Show them",g,"node rest")):m.length<f&&w.push(p("span","node rest",u)),w}),h=Ye*Math.max(l.length,c.length,1);$(i,p("div",{class:"side",role:"group","aria-label":"Inputs"},...l),Ve(l.length,h,!0),p("div","side",t),Ve(c.length,h,!1),p("div",{class:"side",role:"group","aria-label":"Consumers"},...c))};return o(dn),i}function pn({profile:r},{kernel:t,label:e,value:s},n){let[i]=r.kernels.parts(t),o=i===void 0?void 0:r.place(i),a=[s,o?.label].filter(Boolean).join(" \xB7 "),l=[p("span","",e),p("span","muted",a)];if(i===void 0)return p("span",{class:"node",title:e},...l);let c=[e,r.text("name",i),o?.code].filter(Boolean).join(`
`);return p("button",{type:"button",class:"node",title:c,onclick:()=>n(t)},...l)}function Ve(r,t,e){let s=Array.from({length:r},(o,a)=>{let l=t/2+(a-(r-1)/2)*Ye,[c,h]=e?[l,t/2]:[t/2,l];return`M0 ${c}C14 ${c} 8 ${h} 22 ${h}h6m-4 -3l4 3l-4 3`}),n=document.createElementNS(Xe,"svg");return n.appendChild(document.createElementNS(Xe,"path")).setAttribute("d",s.join("")),n.setAttribute("height",`${t}`),n.ariaHidden="true",n}var pe=8,It=class{element=p("section",{class:"kernel-pane","aria-label":"Kernel",hidden:!0});#t;#e;#n=p("pre",{tabindex:0});#s=p("details","",p("summary","","HLO"),this.#n);#o=[];constructor(t,e){this.#t=t,this.#e=e}show(t){let e=this.#t,{profile:s}=e,n=s.kernels.parts(t),i=[t,s,e.totals,e.selection.file,e.selection.line];if(i.every((u,g)=>u===this.#o[g]))return;if(this.#o=i,this.element.hidden=!n.length,!n.length)return void $(this.element);let o=this.element.matches(":focus-within"),[a,l]=[n[0],s.kernels.details(t)],[c,h]=[s.label(a),s.text("name",a)],d=[p("span","",c),p("span","muted",h)],f=p("span",{class:"node centre",tabindex:-1,title:c},...d),m=e.sum(n,!1).device;this.#n.textContent=l?.hlo??"",$(this.element,this.#r(n,l),this.#a(t,n),l&&qe(e,f,l,this.#e),l&&this.#l(t,l.ops,l.allOps,m),l?this.#s:p("div","nothing",...T(this.#i()))),o&&f.focus({preventScroll:!0}),(!l||l.ops.length<l.allOps)&&e.askForDetail()}#i(){let t=this.#t;return t.kernel?.isLinked&&["","waiting"].includes(t.detail)?"Its ops will come when the notebook's kernel is free.":"Only the costliest kernels open here. `p.instructions()` has the ops of all."}#r(t,e){let{profile:s}=this.#t,n=this.#t.sum(t,!1),i=["name","program","scope","phase"],o=n.text("count"),a=[n.device>0&&n.text("device"),o&&(o==="unknown"?"runs not counted":`${o} ${o==="1"?"run":"runs"}`),e&&e.flops>0&&`${st(e.flops,"FLOP")} in each`,e&&e.bytes>0&&`${_(e.bytes)} read and written in each`],l=c=>c.filter(Boolean).join(" \xB7 ");return p("div","heading",p("b","",s.label(t[0])),p("span","muted",l(i.map(c=>s.text(c,t[0])))),p("div","",l(a)))}#a(t,e){let{profile:s}=this.#t,n=[...C(e,a=>s.place(a))].map(([a,l])=>({place:a,share:l.reduce((c,h)=>c+s.sites.part[h],0)})).filter(({place:a,share:l})=>a&&l>0).sort((a,l)=>l.share-a.share);if(n.length<2)return;let i=n.slice(0,pe).map(({place:a,share:l})=>p("span","",this.#c(t,a),`~${P(l,1)}`)),o=n.length>pe&&`and ${n.length-pe} more`;return p("div","sharers",p("span","muted","Shared by"),...i,o)}#c(t,e){let s=this.#t.isPicked(e)?"link picked":"link";return e&&N(e.label,e.code,()=>this.#e(t,e),s)}#l(t,e,s,n){let{tones:i}=this.#t.profile.data,o=(u,g)=>Number.isNaN(u)?"unknown":u?g(u):"",a=u=>P(u,1),h=[n>0&&s>1&&["time","figure","In all runs. It is an estimate, since a kernel is timed only as a whole.",({share:u})=>o(u*n,g=>`~${S(g)}`)],n>0&&s>1&&["","optional","",u=>L(i,{device:u.share},1,a)],["FLOPs/run","figure","In one run",u=>o(u.flops,g=>st(g,"").trim())],["bytes/run","figure","Read from memory or written to it, in one run",u=>o(u.bytes,_)],[s>1?`${O(s)} ops`:"op","code","",({op:u,does:g})=>[u,g&&p("span","muted",`  ${g}`)]],["shape","code shape","",({shape:u})=>p("span",{title:u},u)],["line","code last","",({place:u})=>[this.#c(t,u),u?.code]]].filter(u=>u!==!1),d=h.map(([u,g,b])=>p("th",{class:g,title:b},u)),f=e.map(u=>p("tr","",...h.map(([,g,,b])=>p("td",g,...[b(u)].flat())))),m=s>e.length&&`These are the costliest of its ${O(s)} ops.`,w=p("table","",p("thead","",p("tr","",...d)),p("tbody","",...f));return p("div","",p("div",{class:"ops",tabindex:0},w),m&&p("div","hint",m))}};var fe=6,tt=class{#t;#e;#n;#s;#o=-1;#i=!1;#r=!1;#a=-1;constructor(t,e){this.#t=t,this.#e=e,this.#n=new It(t,(s,n)=>this.#p(s,n,this)),this.element=this.#n.element}follow(t,e=!1){let s=this.#t,{profile:n,selection:i,matches:o}=s;if(t.pick||this.#r&&!o){let a=d=>i.name===void 0?!e&&s.isPicked(n.place(d)):o?.[d]&&n.text("name",d)===i.name,l=this.#l(n.sitesWhere(a)),c=([d])=>n.kernels.kernelOf(d)===this.#o,h=i.name!==void 0&&l.find(c)||l[0]||[];this.#d(h.find(d=>s.isPicked(n.place(d)))??h.at(0))}this.#r=!!o,this.#n.show(this.#o)}opener(t,e){let{kernels:s}=this.#t.profile;if(!e.some(a=>s.hasGraph(a)))return{mark:()=>p("span","leaf")};let n=this.#h(t),i=()=>{this.#d(n?void 0:this.#l(e)[0]?.[0]),this.#e.update({})},o=n?"Hide its kernels":"Show its kernels and their ops";return{open:n,toggle:i,mark:()=>p("span",{class:"twisty",title:o})}}rows(t,e,s){if(!this.#h(t))return[];let{profile:n}=this.#t,i=this.#l(e),o=([m])=>n.kernels.kernelOf(m)===this.#o,a=(m,w)=>this.#i||i.length<=fe+1||w<fe||o(m),l=i.filter(a).map(m=>({style:`kernel-row ${o(m)?"shown":""}`,cells:()=>s(m,this.#c(m)),choose:()=>this.#p(n.kernels.kernelOf(m[0]),t,this.#e)})),c=i.filter((m,w)=>!a(m,w)),h=()=>{this.#i=!0,this.#e.update({})},d=p("span","link",G(c.length,"smaller kernel")),f={style:"kernel-row",cells:()=>s(c.flat(),[d]),choose:h};return c.length?[...l,f]:l}reveal(t,e){let s=e.findIndex(({style:n})=>n?.includes("kernel-row shown"));if(s>=0&&this.#o!==this.#a){let n=({style:o},a)=>a<=s+fe&&o?.includes("kernel-row"),i=!e[s-1]?.style?.includes("kernel-row");t.reveal(i?e.findLastIndex(n):s,!1)}this.#a=this.#o}#c(t){let{profile:e}=this.#t,[s]=t,i=e.kernels.parts(e.kernels.kernelOf(s)).some(l=>e.place(l)!==e.place(s)),o=e.text("phase",s),a=[e.text("name",s),e.text("scope",s)];return[e.label(s),o&&o!=="forward"&&p("span","tag",o),i&&p("span",{class:"tag",title:"Other lines have ops in it"},"shared"),p("span","muted",`  ${a.filter(Boolean).join(" \xB7 ")}`)]}#l(t){let e=this.#t,{kernels:s}=e.profile,n=t.filter(i=>s.hasGraph(i));return[...C(n,i=>s.kernelOf(i)).values()].map(i=>({sites:i,time:e.sum(i).device})).sort((i,o)=>o.time-i.time||s.rank(i.sites[0])-s.rank(o.sites[0])).map(({sites:i})=>i)}#h(t){return t?.file===this.#s?.file&&t?.line===this.#s?.line}#d(t){let{profile:e}=this.#t,s=t===void 0?void 0:e.place(t);this.#i&&=this.#h(s),this.#s=s,this.#o=t===void 0?-1:e.kernels.kernelOf(t)}#p(t,e,s){let{profile:n}=this.#t,i=n.kernels.parts(t),[o]=i,a=e??n.place(o),l=h=>n.place(h)?.file===a?.file&&n.place(h)?.line===a?.line,c=i.some(l)?n.text("name",o):void 0;this.#o=t,this.#t.pick({place:a,name:c},s),this.#e.update({pick:!0,origin:s})}};var fn=4,mn="(outside your code)",un=[{title:"work",style:"number strong",meaning:"Over the whole profile, with sleeps and I/O. It is not part of the wall time."},{title:"idle",style:"number",meaning:"Blocked on a queue, a lock or another thread. ~ is estimated."},{title:"",style:"bar"},{title:"total",style:"number optional",meaning:"With the work of all that the line called"},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"thread and line",style:"code"}],_t=class{#t;#e=new R("Threads","treegrid");#n=new Map;controls=[];element=this.#e.element;constructor(t){this.#t=t}update(t){let e=this.#t,{places:s,threads:n}=e.profile.data;if(!n)return;n.isPartial&&e.askForDetail();let i=n.waits.filter(({place:d})=>e.isPicked(s[d])),o=new Set(i.flatMap(({targets:d})=>d.map(({place:f})=>f))),a=({place:d})=>d>=0&&(o.has(d)||e.isPicked(s[d])),l=Math.max(...n.threads.map(({work:d,idle:f})=>d+f)),c=t.pick&&t.origin!==this,h=n.threads.flatMap((d,f)=>{c&&d.lines.some(a)&&this.#n.set(d.name,!0);let m=this.#n.get(d.name)??f<fn,w=m?d.lines:[];return[this.#s(d,m,l),...w.map(u=>({...this.#o(u,l),marked:a(u)}))]});h.push(...this.#i(n.waits)),this.#e.show(un,h,"No other thread worked."),c&&this.#e.reveal(h.findIndex(({marked:d})=>d))}#s({name:t,work:e,idle:s,isEstimate:n,lines:i},o,a){let l=()=>{this.#n.set(t,!o),this.update({})},c={};for(let[d,f]of i.flatMap(m=>Object.entries(m.parts)))c[d]=(c[d]??0)+f;let h=i.reduce((d,f)=>d+f.calls,0);return{style:"file",depth:0,open:o,toggle:l,choose:l,cells:()=>[rt(e,n),rt(s,!0),this.#r(c,s,a),"",h>0&&O(h),[p("span","twisty"),p("b",{title:t},t)]]}}#o(t,e){let s=this.#t,{places:n,strings:i}=s.profile.data,[o,a]=[n[t.place],i[t.function]],l=Object.values(t.parts).reduce((c,h)=>c+h,0);return{depth:1,choose:o&&(()=>s.toggle({place:o},this)),cells:()=>[rt(l,t.isEstimate),rt(t.idle,!0),this.#r(t.parts,t.idle,e),p("span",t.total>1.01*l?"":"muted",rt(t.total,t.isEstimate)),t.calls>0&&O(t.calls),[p("span","leaf"),...me(o),a&&p("span","muted",`  ${a}`)]]}}#i(t){let e=this.#t,{places:s}=e.profile.data,n=(a,l,c,h)=>({depth:a,style:a?"":"file",marked:e.isPicked(h),choose:h&&(()=>e.toggle({place:h},this)),cells:()=>["",rt(l,!0),"","","",[p("span","leaf"),...c]]}),i=t.flatMap(({place:a,time:l,targets:c})=>[n(1,l,me(s[a]),s[a]),...c.map(h=>n(2,h.time,Ze(h,s),s[h.place]))]),o=t.reduce((a,l)=>a+l.time,0);return i.length?[n(0,o,[p("b","","Waits of the profiled thread")]),...i]:[]}#r(t,e,s){let{tones:n}=this.#t.profile.data;return L({...n,idle:"var(--rule)"},{...t,idle:e},s)}};function Je(r,t){let{places:e,threads:s}=r.profile.data;return(s?.waits.find(i=>i.place===t)?.targets??[]).map(i=>{let o=e[i.place];return{marked:r.isPicked(o),choose:o&&(()=>r.toggle({place:o})),cells:()=>["","","",p("span","muted",rt(i.time,!0)),"","","",Ze(i,e)]}})}function Ze({text:r,place:t},e){if(!e[t])return[p("span","muted",`  \u2514 ${r}`)];let s=p("span",{class:"muted",title:r},`  ${r}`);return[p("span","muted","  \u2514 waits for "),...me(e[t]),s]}function me(r){return r?[p("span","muted",`${r.label} `),p("span",{title:r.code},r.code)]:[p("span","muted",mn)]}function rt(r,t){return r>0&&(t?"~":"")+S(r)}var gn=15,wn=.01,Ct=class{#t;#e=new R("Source");#n=z("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#s=!0;#o=0;#i;controls=[this.#n.element];constructor(t){this.#t=t,this.#i=new tt(t,this),this.element=p("div","",this.#e.element,this.#i.element)}update(t){let e=this.#t,{isRange:s}=e.totals;this.#i.follow(t);let n=this.#a(),i=n.flatMap(({lines:k})=>k),o=({own:k})=>Math.max(k.cost,s?k.device:0),a=i.filter(({total:k})=>!k.isEmpty);a.sort((k,x)=>o(x)-o(k));let l=a.length?o(a[0]):0,{select:c}=this.#n;i.length+n.length>gn&&n.length>this.#o&&c.value==="all lines"&&(c.value="costly lines"),this.#o=n.length;let d=c.value==="lines by cost",f=s?[]:e.profile.data.findings.map(({places:k})=>k[0]),m=k=>c.value==="all lines"||Math.max(k.total.cost,o(k))>=wn*e.totals.time||k===a[0]&&o(k)>0||f.some(({file:x,line:y})=>x===k.file&&y===k.row.line)||this.#r(k),w=n.map(({file:k,lines:x})=>({file:k,lines:ue(x,m)})).filter(({lines:k})=>k.length),u=new Map,g=k=>{let x=this.#c(k,l,d);u.set(k,x);let y=s?[]:k.row.beneath.map(M=>xn(M,k)),v=s?[]:Je(e,k.row.place);return[x,...this.#l(k,l),...y,...v]},b=d?a.flatMap(g):w.flatMap(({file:k,lines:x})=>[ge(k),...x.flatMap((y,v)=>{let M=v>0&&y.row.line>x[v-1].row.line+1;return g(y).map((A,j)=>M&&!j?kn(A,"skips"):A)})]);if(this.#e.show(bn(s,d),b,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#s){let k=[...a,...i].find(y=>u.get(y)?.marked)??a[0],x=u.get(k);x&&(x.marked||!t.pick)&&this.#e.reveal(b.indexOf(x))}this.#i.reveal(this.#e,b),this.#s=!1}#r({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#a(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),o=C(i,c=>e.sites.place[c]),a=i.flatMap(c=>{let h=[...n[c].map(d=>s.place[d]),e.sites.place[c]];return[...new Set(h)].map(d=>({place:d,site:c}))}),l=C(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(d=>{let[f,m]=d.place<0?[]:[o.get(d.place),l.get(d.place)],w=t.sum(m?.map(({site:u})=>u)??[]);return{file:c,row:d,sites:f??[],own:t.sum(f??[]),total:w}})}))}#c(t,e,s){let{file:n,row:i,own:o,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:d}=l.profile.data,f=h[i.place],m=c.isRange&&o.device>o.cost?{device:o.device}:o.parts,w=()=>i.tokens.map(([b,k])=>b?p("span",b,k):k),{mark:u,...g}=this.#i.opener({file:n,line:i.line},t.sites);return{...g,style:a.isEmpty?"idle":o.cost>=c.time/10?"hot":"",marked:this.#r(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[o.text("cost"),o.cost>=c.time/200&&P(o.cost,c.time),!o.isEmpty&&L(d,m,e),p("span",a.cost>1.01*o.cost?"":"muted",a.text("cost")),o.text("device"),o.text("calls"),s?f?.label:`${i.line||""}`,[u(),p("span",{title:f?.code},...w())]]}}#l({file:t,row:e,sites:s},n){let i=this.#t,{isRange:o,time:a}=i.totals,l=/^\s*/.exec(e.tokens.map(([,c])=>c).join(""))?.[0]??"";return this.#i.rows({file:t,line:e.line},s,(c,h)=>{let d=i.sum(c),f=o?{device:d.device}:d.parts,m=d.cost>=a/200&&P(d.cost,a),w=L(i.profile.data.tones,f,n);return[d.text("cost"),m,w,"",d.text("device"),"","",[l,...h]]})}};function ue(r,t){let e=[],s=0;for(let n of r.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),o=i.search(/\S/);(o>=0&&o<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=o)}return e.reverse()}function bn(r,t){return[{...r?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function kn(r,t){return Object.assign(r,{style:`${r.style} ${t}`})}function ge(r){let t=Math.max(r.lastIndexOf("/"),r.lastIndexOf("\\"))+1,e=[p("b","",r.slice(t)),p("span","muted",`  ${r.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function xn({depth:r,name:t,where:e,total:s},n){let i=n.own.text("cost").startsWith("~")?"~":"",o=[`${"  ".repeat(r+2)}\u2514 ${t}`,p("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",i+S(s),"","","",o]}}var yn=15,vn=.01,$n=.005,Mn={FLOPs:"device",moved:"dispatch",memory:"transfer"},zt=class{#t;#e=new R("Source");#n=z("show",["all lines","costly lines","lines by share"],()=>this.update({data:!0}));#s;#o=!0;controls=[this.#n.element];constructor(t){this.#t=t,this.#s=new tt(t,this),this.element=p("div","",this.#e.element,this.#s.element)}update(t){let{profile:e}=this.#t,{lines:s,meanings:n}=we(e);this.#s.follow(t);let i=new Map(s.map(k=>[k.place,k])),o=e.data.source.map(({file:k,rows:x})=>({file:k,lines:x.map(y=>({file:k,row:y,work:y.place<0?void 0:i.get(y.place)}))})),a=o.flatMap(({lines:k})=>k),l=a.filter(({work:k})=>k).sort((k,x)=>Ft(x)-Ft(k)),{select:c}=this.#n;this.#o&&a.length+o.length>yn&&(c.value="costly lines");let h=c.value==="lines by share",d=C(e.sitesWhere(()=>!0),k=>e.sites.place[k]),f=({row:k})=>k.place>=0&&d.get(k.place)||[],m=k=>c.value==="all lines"||Ft(k)>=vn||this.#i(k,f(k)),w=Qe(e),u=k=>[this.#r(k,f(k),Ft(l[0]??k),h),...this.#s.rows(Bt(k),f(k),(x,y)=>[...On(w,e,x),"","","","",y])],g=h?l.flatMap(u):o.flatMap(({file:k,lines:x})=>{let y=ue(x,m).flatMap(u),v=ge(k);return y.length?[{...v,cells:()=>v.cells().slice(1)},...y]:[]}),b=[{title:"FLOPs",style:"number wide",meaning:n.FLOPs},{title:"moved",style:"number optional",meaning:n.moved},{title:"at peak",style:"number",meaning:n["at peak"]},{title:"largest share",style:"largest optional",meaning:n.share},{title:"",style:"bar optional"},{title:"line",style:h?"place":"line"},{title:"",style:"code"}];this.#e.show(b,g,"The program has no lines of yours."),(t.pick&&t.origin!==this||this.#o)&&this.#e.reveal(g.findIndex(k=>k.marked)),this.#s.reveal(this.#e,g),this.#o=!1}#i(t,e){let s=this.#t;return s.hasLine?s.isPicked(Bt(t)):e.some(n=>s.matches?.[n])}#r(t,e,s,n){let[i,{row:o,work:a}]=[this.#t,t],{places:l,tones:c}=i.profile.data,h=l[o.place],{mark:d,...f}=this.#s.opener(Bt(t),e),m=()=>o.tokens.map(([u,g])=>u?p("span",u,g):g),w=({of:u,share:g})=>L({[u]:c[Mn[u]]},{[u]:g},s,()=>P(g,1));return{...f,style:a?"":"idle",marked:this.#i(t,e),choose:()=>i.toggle({place:Bt(t)},this),cells:()=>[...a?.amounts??["","",""],a&&a.share>=$n&&`${P(a.share,1)} of ${a.of}`,a&&w(a),n?h?.label:`${o.line||""}`,[d(),p("span",{title:h?.code},...m())]]}}},jt=class{#t;#e=new R("Kernels");#n=lt("Filter",()=>this.update({}));#s;#o;controls=[this.#n];constructor(t){this.#t=t,this.#s=new tt(t,this),this.element=p("div","",this.#e.element,this.#s.element)}update(t){let e=this.#t,{profile:s}=e;this.#s.follow(t,!0);let n=this.#n.value.toLowerCase().split(/\s+/),i=[...Qe(s)].flatMap(([d,f])=>{let m=s.kernels.parts(d);if(!m.length)return[];let[w]=m,u=s.place(w),g=["name","scope","phase"],[b,k,x]=g.map(j=>s.text(j,w)),[y,v]=[s.label(w),u?`${u.label} ${u.code}`:""],M=[y,b,k,x,v].join(" ").toLowerCase(),A={work:f,sites:m,place:u,label:y,name:b,scope:k,phase:x,line:v};return n.every(j=>M.includes(j))?[A]:[]}),o=this.#o;o&&i.sort((d,f)=>(f.work[o]||0)-(d.work[o]||0));let a=i.map(({work:d,sites:f,place:m,label:w,name:u,scope:g,phase:b,line:k})=>({marked:f.some(x=>e.matches?.[x]),choose:()=>e.toggle({name:u,place:m},this),cells:()=>[...Object.values(ts(d)),p("span",{title:`${w} ${u}`},w,u!==w&&p("span","muted",`  ${u}`)),...[g,b,k].map(x=>p("span",{title:x},x))]})),{meanings:l}=we(s),c=[this.#i("flops","FLOPs","number wide",l.FLOPs),this.#i("moved","moved","number","The bytes that it reads and writes in one call"),this.#i("runs","runs","number short optional","In one call, on all devices"),{title:"name",style:"code described"},{title:"scope",style:"code minor optional"},{title:"phase",style:"code minor optional phase"},{title:"line",style:"code place"}],h=this.#n.value?"Nothing matches the filter.":"The program has none.";this.#e.show(c,a,h),t.pick&&t.origin!==this&&this.#e.reveal(a.findIndex(d=>d.marked))}#i(t,e,s,n){return{title:e,style:s,meaning:n,sort:()=>{this.#o=this.#o===t?void 0:t,this.update({})},sorted:this.#o===t?"descending":void 0}}};function we(r){return r.data.inspection}function Ft({work:r}){return r?.share??0}function Bt({file:r,row:t}){return{file:r,line:t.line}}function Qe(r){let{site:t,flops:e,moved:s,runs:n}=we(r).kernels,i=o=>({flops:e[o],moved:s[o],runs:n[o]<0?NaN:n[o]});return new Map(Array.from(t,(o,a)=>[o,i(a)]))}function On(r,t,e){let s={flops:0,moved:0,runs:0};for(let a of e){let{flops:l=NaN,moved:c=NaN}=r.get(t.kernels.kernelOf(a))??{};s.flops+=l*t.sites.part[a],s.moved+=c*t.sites.part[a]}let n=e.some(a=>t.kernels.parts(t.kernels.kernelOf(a)).some(l=>t.place(l)!==t.place(a))),{flops:i,moved:o}=ts(s,n?"~":"");return[i,o]}function ts({flops:r,moved:t,runs:e},s=""){let n=(i,o)=>Number.isNaN(i)?"unknown":i?s+o(i):"";return{flops:n(r,i=>st(i,"FLOP")),moved:n(t,_),runs:n(e,O)}}var es=`.buffers .needs {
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
`;var En=1.14,ss=20,Wt=class{at=0;#t;#e=1;#n=Kt("path",{class:"picked"});#s=p("div","position");#o=p("div","phases");#i;#r;constructor(t,e,s){this.#r=s,this.#i=p("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=p("div","schedule",this.#i,this.#o)}draw(t,e,s){this.#t=t;let n=t.positions.length,i=Array.from(t.positions,()=>0),o=t.levels.map(d=>i=i.map((f,m)=>f+d[m]));this.#e=En*Math.max(e,i[t.peak],1);let a=o.map((d,f)=>Kt("path",{d:this.#c(d),fill:s[f].colour})),l={viewBox:`0 0 ${n} 100`,preserveAspectRatio:"none"},c=`bottom:${100*e/this.#e}%`;$(this.#i,$(Kt("svg",l),$(Kt("g",{}),...a.reverse()),this.#n),p("div",{class:"total",style:c},_(e)),this.#s),this.#i.ariaValueMax=`${t.count}`;let h=p("span",{style:`width:${100*t.turn/n}%`},"forward pass");$(this.#o,...t.turn?[h,p("span","","backward pass")]:[]),this.#a(t.peak)}mark(t){this.#n.setAttribute("d",t?this.#c(t):""),this.#i.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#r()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#s.style.left=`${100*(this.at+.5)/e.length}%`,this.#i.ariaValueNow=`${e[this.at]+1}`,this.#i.ariaValueText=`op ${O(e[this.at]+1)} of ${O(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#i.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-ss,PageDown:ss},Home:-1/0,End:1/0}[t.key];s===void 0||U(t)||(B(t),this.move(this.at+s))}};function Kt(r,t){let e=document.createElementNS("http://www.w3.org/2000/svg",r);for(let[s,n]of Object.entries(t))e.setAttribute(s,n);return e}var[ns,is,An]=[0,1,4],Tn=4,Ln=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],Dt=class{#t=z("program",[],()=>this.update({}));#e=z("group by",["line","layer","nothing"],()=>this.#u());#n=N("Peak","Go back to the peak",()=>this.#h.move(this.#p?.peak??0));#s=p("div","needs");#o=p("div","legend");#i=p("div");#r=new R("Buffers","treegrid");#a=new Set;#c;#l;#h;constructor(t,e){this.#l=t,this.#h=new Wt(e,n=>this.#A(n),()=>this.#u()),this.controls=[this.#t.element,this.#e.element,this.#n];let s=[this.#s,this.#h.element,this.#o,this.#r.element];this.element=p("div","buffers",...s,this.#i)}get#d(){return this.#l.profile.data}get#p(){return this.#c?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:i}=this.#t;if(n.length!==s.length){let l=s.map(c=>p("option",{},`${c.name} (${_(c.total)})`));$(n,...l)}i.hidden=s.length<2;let o=t&&e!==this;if(o&&!this.#g(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#g(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#c&&this.#O(s[n.selectedIndex]),this.#S(o);let a=this.#u();o&&this.#r.reveal(a.findIndex(l=>l.marked)),this.#l.askForDetail()}#O(t){let{plan:e,total:s,headline:n,remarks:i}=this.#c=t;$(this.#s,n),$(this.#i,...i.map(o=>p("div","hint",...T(o)))),this.#h.element.hidden=this.#o.hidden=this.#r.element.hidden=!e,e&&this.#h.draw(e,s,this.#f)}#S(t){let e=this.#p,s=this.#g(e);if(!e||!s.length)return this.#h.mark(void 0);let n=Array.from(e.positions,(i,o)=>ht(e,be(e,o,s)));this.#h.mark(n),t&&!n[this.#h.at]&&this.#h.move(n.indexOf(Math.max(...n)))}#g(t){if(!t||!this.#l.hasLine)return[];let{places:e}=this.#d;return[...t.place.keys()].filter(s=>this.#l.isPicked(e[t.place[s]]))}#u(){let[t,{at:e}]=[this.#p,this.#h];if(!t)return[];this.#n.disabled=e===t.peak;let s=this.#f.map(({name:a},l)=>t.levels[l].some(Boolean)&&p("span","",this.#M(l),`${a} ${_(t.levels[l][e])}`));$(this.#o,p("b","",this.#v(t,e)),...s);let n=be(t,e),i=this.#e.select.value==="nothing"?n.map(a=>this.#k(t,a,0)):this.#E(t,n).flatMap(a=>this.#b(t,a,0)),o=os(t,e)-ht(t,n);if(o>=1){let a=()=>[...this.#y(o),"","","smaller buffers","",""];i.push({cells:a,style:"muted"})}return this.#r.show(Ln,i,"Nothing is held here."),i}#E(t,e){let s=e.filter(o=>t.band[o]===ns),n=e.filter(o=>t.band[o]!==ns),i=[{key:"arguments",name:"arguments",buffers:s}];if(this.#e.select.value==="line")for(let o of rs(n,a=>t.place[a])){let a=this.#d.places[t.place[o[0]]];i.push({key:`line ${a?.file}:${a?.line}`,place:a,buffers:o})}else{let o=n.filter(a=>!this.#m(t,a).length);i.push(...this.#w(t,n,0)),i.push({key:"no layer",name:"(in no layer)",buffers:o})}return as(t,i)}#w(t,e,s){let n=e.filter(i=>this.#m(t,i).length>s);return rs(n,i=>this.#m(t,i)[s]).map(i=>{let[o,...a]=i.map(d=>this.#m(t,d)),l=o.findIndex((d,f)=>a.some(m=>m[f]!==d)),c=o.slice(0,l<0?void 0:l),h=c.slice(s).join("/");return{key:`layer ${c.join("/")}`,name:h,buffers:i,parts:c.length}})}#m(t,e){return this.#d.strings[t.scope[e]].split("/").filter(Boolean)}#b(t,{key:e,name:s,place:n,buffers:i,parts:o=1/0},a){let l=this.#a.has(e)!==(a===0&&o<1/0),c=()=>{this.#a.delete(e)||this.#a.add(e),this.#u()},h=g=>this.#l.isPicked(this.#d.places[t.place[g]]),m={cells:()=>{let g=s??(n?.code||"(no source)"),b=p("span","muted",`  ${G(i.length,"buffer")}`),k=i.map(x=>this.#d.strings[t.scope[x]]);return[...this.#x(t,i),[ls(a),p("span","twisty"),p("span",{title:g},g),b],s?"":Nn(k),n?.label]},depth:a,open:l,toggle:c,choose:n?()=>this.#l.toggle({place:n},this):c,marked:i.some(h)};if(!l)return[m];let w=as(t,this.#w(t,i,o)),u=i.filter(g=>this.#m(t,g).length<=o);return[m,...w.flatMap(g=>this.#b(t,g,a+1)),...u.map(g=>this.#k(t,g,a+1))]}#k(t,e,s){let{places:n,strings:i}=this.#d,o=n[t.place[e]];return{cells:()=>{let[c,h]=[i[t.phase[e]],i[t.scope[e]]],d=t.band[e]===An?"not written yet":c!=="forward"&&c;return[...this.#x(t,[e]),[ls(s&&s+1),`${this.#$(t,e)} `,d&&p("span","tag",d)],p("span",{title:h},h),o&&p("span",{title:o.code},`${t.inferred[e]?"~":""}${o.label}`)]},depth:s,choose:o&&(()=>this.#l.toggle({place:o},this)),marked:this.#l.isPicked(o)}}#x(t,e){let s=a=>e.filter(l=>t.band[l]===a),n=this.#f.map((a,l)=>ht(t,s(l))),i=this.#f.map(({colour:a},l)=>{let c=`width:${100*n[l]/(this.#c?.total||1)}%;background:${a}`;return n[l]>0&&p("i",{style:c})});return[...e.some(a=>!Number.isNaN(t.bytes[a]))?this.#y(ht(t,e)):["unknown",""],p("div","meter",...i),n[is]?_(n[is]):""]}#y(t){return[_(t),P(t,this.#c?.total??0)]}#A(t){let e=this.#p;if(!e)return[];let s=be(e,t).slice(0,Tn);return[p("b","",this.#v(e,t)),...s.map(n=>{let i=p("span","muted",this.#d.places[e.place[n]]?.label),o=`${_(e.bytes[n])} ${this.#$(e,n)} `;return p("span","",this.#M(e.band[n]),o,i)})]}#v(t,e){let s=`op ${O(t.positions[e]+1)} of ${O(t.count)}`;return`${_(os(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#$(t,e){return`${this.#d.strings[t.shape[e]]} ${this.#d.strings[t.op[e]]}`}#M(t){return nt(this.#f[t].colour)}};function be(r,t,e=[...r.first.keys()]){let s=r.positions[t];return e.filter(n=>r.first[n]<=s&&s<=r.last[n]).sort((n,i)=>(r.bytes[i]||0)-(r.bytes[n]||0))}function os(r,t){return r.levels.reduce((e,s)=>e+s[t],0)}function ht(r,t){return t.reduce((e,s)=>e+(r.bytes[s]||0),0)}function rs(r,t){let e=new Map;for(let s of r)e.get(t(s))?.push(s)||e.set(t(s),[s]);return[...e.values()]}function as(r,t){return t.filter(({buffers:e})=>e.length).sort((e,s)=>ht(r,s.buffers)-ht(r,e.buffers))}function ls(r){return p("span",{style:`padding-left:${16*r}px`})}function Nn(r){let[t,...e]=new Set(r.filter(Boolean));return e.length?`${t} and ${O(e.length)} more`:t}var cs=`.compiles .legend {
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
`;var Ht=["tracing","lowering","XLA"],[ye,ve]=["persistent cache","stage unknown"],Pn=.02,ke=.2,Ut=class{#t;#e=new R("Compiles","treegrid");#n=p("div","legend");#s=p("div","hint");#o=new Map;controls=[];element=p("div","compiles",this.#n,this.#e.element,this.#s);constructor(t){this.#t=t}get#i(){let{python:t,dispatch:e,compile:s,transfer:n,span:i}=this.#t.profile.data.tones;return{tracing:t,lowering:e,XLA:s,[ye]:n,[ve]:i}}update(t){let{range:e,profile:s}=this.#t,n=s.data.compiles;if(!n)return;let i=n.builds.filter(({start:u,end:g})=>!e||u<e[1]&&g>e[0]),o=e||!n.rest.count?void 0:n.rest,a=this.#a(i,o),l=t.pick&&t.origin!==this?this.#p(a):void 0,c=[],h=-1,d=(u,g)=>{let b=this.#o.get(u.key)??u.startsOpen;u===l&&(h=c.length),c.push(this.#f(u,g,u.children.length?b:void 0)),b&&u.children.forEach(k=>d(k,g+1))};a.forEach(u=>d(u,0));let[f,...m]=Object.entries(n.meanings).map(([u,g])=>{let b=u==="function"?"code":"number";return{title:u,meaning:g,style:u==="lowering"?`${b} optional`:b}}),w=[{...f,style:"number strong"},{title:"",style:"bar"},...m];this.#e.show(w,c,"Nothing was compiled in this range."),l&&this.#e.reveal(h),this.#r(o?[...i,o]:i,n.remarks)}#r(t,e){let s=this.#i,n=Object.entries(hs(t)).filter(([,o])=>o>0);$(this.#n,...n.map(([o,a])=>p("span","",nt(s[o]),`${o} ${S(a)}`)));let i=this.#t.range?["A compile that reaches into the range is shown whole."]:[];$(this.#s,...T([...i,...e].join(" ")))}#a(t,e){let s=dt(t.map(h=>h.total))+(e?.total??0),n=t.filter(h=>h.isEager&&h.total<Pn*s),i=new Set(n.length>1?n:[]),o=dt([...i].map(h=>h.total)),a=Math.max(t[0]?.total??0,o,e?.total??0),l=(h,d)=>this.#l(h,a,!d&&h.total>=ke*s),c=t.filter(h=>!i.has(h)).map(l);if(i.size){let h=t.filter(m=>!i.has(m)&&m.total>o).length,d=`${O(i.size)} small compiles of eager ops`,f=()=>this.#c([...i],a,dt([...i].map(In)));c.splice(h,0,xe("eager",f,d,[...i].map(l),!1))}if(e){let h=`${G(e.count,"smaller compile")}, not listed here`,d=()=>this.#c([e],a,0);c.push({...xe("rest",d,h,[],!1),choose:()=>this.#t.askForDetail()})}return c}#c(t,e,s){let n=Ht.map((o,a)=>{let l=t.map(c=>c.stages[a]);return l.some(c=>c<0)?"unknown":dt(l)>0&&S(dt(l))});return[S(dt(t.map(o=>o.total))),L(this.#i,hs(t),e),...n,s>0&&O(s)]}#l(t,e,s){let n=this.#t,{places:i,strings:o,timeline:a}=n.profile.data,[l,c]=[o[t.name],`${t.start} ${t.end}`],h=i[t.callers.at(-1)??-1],[d,,f]=t.stages,m=(x,y)=>["",L(this.#i,{tracing:x},d),(y?"~":"")+S(x),"","",""],w=x=>{let y=L({ops:this.#i.XLA},{ops:x},t.ops,O),v=f>0&&!t.isCached&&S(f*x/t.ops),A=v&&x<t.ops&&p("span",{class:"muted",title:"An estimate: XLA's time, shared by the number of ops"},`~${v}`);return["",y,"","",A,O(x)]},u=[{text:"Tracing, by line",parts:t.tracing,whole:d,numbers:m},{text:"Ops, by the function that wrote them",parts:t.size,whole:t.ops,numbers:w}].map(({text:x,parts:y,whole:v,numbers:M},A)=>{let j=y.map(K=>this.#d(K,c+x,v,M)),D=(A?t.total-d:d)>=ke*t.total||!t.tracing.length||!t.size.length;return xe(c+x,()=>M(v,!1),x,j,D)});d<t.total/2&&u.reverse();let g=x=>{B(x),n.selectRange([t.start,t.end],this)},b="Select the time of this compile",k={type:"button",class:"link",title:b,"aria-label":b,onclick:g};return{key:c,numbers:()=>this.#c([t],e,t.ops),label:()=>[p("b","",`${l} `),...t.tags.map(x=>p("span","tag",o[x])),t.saved>0&&p("span","tag",`saved \u2265${S(t.saved)}`),a.end>0&&p("button",k,"\u2194"),h&&p("span","muted",` ${h.label} `),h?.code],children:u.filter(x=>x.children.length),startsOpen:s,marked:this.#h(t,l),choose:()=>n.toggle(h?.line?{place:h}:{name:l},this)}}#h(t,e){let s=this.#t,n=s.selection.name,i=t.callers.some(o=>s.isPicked(s.profile.data.places[o]));return s.hasLine?i&&[void 0,e].includes(n):n===e}#d(t,e,s,n,i=0){let o=this.#t,{places:a,strings:l}=o.profile.data,[c,h,d]=[a[t.place],l[t.name],l[t.library]],f=`${e}/${t.isFunction?h:""} ${c.label}`,m="How often this jitted function was written into the program",u={class:"tag copies",title:"About how often the same stack wrote these ops, as a Python loop does"},g=t.isLine&&!d;return{key:f,numbers:()=>n(t.amount,t.isEstimate),label:()=>[d&&p("span","tag",d),t.isFunction&&p(d?"span":"b","",`${h} `),t.copies>1&&p("span",{class:"tag copies",title:m},`\xD7${O(t.copies)}`),t.repeats>i&&p("span",u,`~\xD7${O(t.repeats)}`),(t.isLine||d)&&p("span","muted",`${c.label} `),g&&c.code],children:t.children.map(b=>this.#d(b,f,s,n,t.repeats)),startsOpen:t.amount>=ke*s,style:d?"library":"",marked:g&&o.isPicked(c),choose:d?void 0:()=>o.toggle({place:c},this)}}#p(t){for(let e of t){if(e.marked)return e;let s=this.#p(e.children);if(s)return this.#o.set(e.key,!0),s}}#f({key:t,numbers:e,label:s,style:n,marked:i,choose:o},a,l){let c=()=>{this.#o.set(t,!l),this.update({})},h=`margin-left:${Math.min(a,30)*10}px`,d=()=>p("span",{class:l===void 0?"leaf":"twisty",style:h});return{cells:()=>[...e(),[d(),...s()]],depth:a,open:l,toggle:c,choose:o??(l===void 0?void 0:c),style:n,marked:i}}};function xe(r,t,e,s,n){return{key:r,numbers:t,label:()=>[e],children:s,startsOpen:n,style:"summary"}}function hs(r){let t=Object.fromEntries([...Ht,ye,ve].map(e=>[e,0]));for(let{total:e,stages:s,isCached:n}of r)(n?[...Ht.slice(0,-1),ye]:Ht).forEach((o,a)=>t[o]+=Math.max(s[a],0)),s.every(o=>o<=0)&&(t[ve]+=e);return t}function In(r){return Math.max(r.ops,0)}function dt(r){return r.reduce((t,e)=>t+e,0)}var ds=`.row > .number.wide {
  width: 96px;
}
.row > .largest {
  width: 112px;
  padding-left: 12px;
  color: var(--muted);
}
`;var ps=`.row > .code.described {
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
`;var fs=`.layers .row > .work {
  width: 92px;
}
.layers .row > .recomputed {
  min-width: 78px;
}
.layers .where {
  margin-left: 10px;
  font-size: 11px;
}
`;function $e({rows:r,outside:t},e){let s=[];for(let{name:n,parent:i,isMember:o}of r){let a=s[o?r[i].parent:i];s.push(a?`${a}/${e[n]}`:e[n]||t)}return s}function ms({layers:r,strings:t},e){let s=e&&r?.rows[$e(r,t).indexOf(e)];if(!s)return new Set;let n=new Set(s.scopes);r.parent.forEach((a,l)=>n.has(a)&&n.add(l));let{site:i,scope:o}=r.pieces;return new Set(i.filter((a,l)=>n.has(o[l])))}function us({profile:r,totals:t,matches:e},s){let{parent:n,pieces:i,flops:o,measure:a}=s,{sites:l,data:c}=r,h=Array.from({length:n.length+1},()=>Me(s,[])),d=m=>h[m<0?n.length:m];i.site.forEach((m,w)=>{let u=d(i.scope[w]),g=y=>t.amounts[y][m]/(l[y][m]||1),[b,k]=[i.device[w]*g("device"),i.host[w]*g("host")];u.device[i.phase[w]]+=b,u.rough+=i.rough[w]*g("device"),u.host+=k,u.isUnseen||=t.amounts.unseen[m]>0||!c.hasKernels,u.isMatched||=!!e?.[m];let x=l.place[m];u.byPlace.set(x,(u.byPlace.get(x)??0)+(a==="host"?k:b))});let f=s.phases.length+1;o?.forEach((m,w)=>h[Math.floor(w/f)].flops[w%f]=m);for(let m=n.length;m--;)gs(d(n[m]),h[m]);return h}function Me({phases:r},t){let e=()=>Array(r.length+1).fill(0),s={isUnseen:!1,isMatched:!1},n={device:e(),flops:e(),rough:0,host:0,byPlace:new Map,...s};for(let i of t)gs(n,i);return n}function gs(r,t){t.device.forEach((e,s)=>r.device[s]+=e),t.flops.forEach((e,s)=>r.flops[s]+=e),r.rough+=t.rough,r.host+=t.host,r.isUnseen||=t.isUnseen,r.isMatched||=t.isMatched;for(let[e,s]of t.byPlace)r.byPlace.set(e,(r.byPlace.get(e)??0)+s)}var Bn=.1,zn=.1,jn=20,Kn=["device","dispatch","compile","span"],Gt=class{#t;#e=new R("Layers","treegrid");#n=new Map;#s=new Set;controls=[];#o=p("div","hint");element=p("div","layers",this.#e.element,this.#o);constructor(t){this.#t=t}update(t){let e=this.#t,{layers:s,strings:n,places:i}=e.profile.data;if(!s)return;let[o,a]=[$e(s,n),us(e,s)],l=a[s.parent.length],c=C([...s.rows.keys()],b=>s.rows[b].parent),h=o.indexOf(e.selection.name??""),d=t.pick&&t.origin!==this;d&&this.#r(h,s.rows,o);let f=this.#c(s,l),m=[],w=(b,k)=>{let[x,y]=[s.rows[b],o[b]],v=Me(s,x.scopes.map(F=>a[F]));if(e.totals.isRange&&!v.host&&!ft(v.device))return!1;let M=C(c.get(b)??[],F=>s.rows[F].isMember),A=M.get(!0)?.length,j=this.#s.has(y)||!M.has(!1),H=M.get(j)??[],D=pt(s,v)>Bn*pt(s,l),K=h<0&&v.isMatched,ot=!x.isMember&&M.has(!1)&&(D||K),E=H.length?this.#n.get(y)??ot:void 0,[W]=[...v.byPlace].reduce((F,Y)=>Y[1]>F[1]?Y:F,[-1,0]),J=`margin-left:${Math.min(k,jn)*12}px`,V={depth:k,open:E,toggle:()=>this.#i(y,!E),choose:()=>e.toggle({name:y},this),cells:()=>[...f.map(({cell:F})=>F(v)),[p("span",{class:E===void 0?"leaf":"twisty",style:J}),p("span",{title:y,class:n[x.name]?"":"muted"},n[x.name]||y),x.copies>1&&p("span","where",`\xD7${x.copies}`),A?this.#a(y,A,M.has(!1)):void 0,p("span",{class:"muted where",title:i[W]?.code},i[W]?.label)]]};m.push(V);let Z=(E?H:[]).filter(F=>w(F,k+1)).length>0;return V.marked=h<0?v.isMatched&&!Z:b===h,V.marked||Z};for(let b of c.get(-1)??[])w(b,0);let g=[...f,{title:"layer",style:"code",meaning:"Each includes those beneath it. Its costliest line follows its name."}];this.#e.show(g,m,"No layer ran in this range."),$(this.#o,...T(s.summed)).hidden=s.rows.every(b=>b.copies<2),d&&this.#e.reveal(m.findIndex(b=>b.marked))}#i(t,e){this.#n.set(t,e),this.update({})}#r(t,e,s){for(;t>=0&&e[t].parent>=0;t=e[t].parent){let n=s[e[t].parent];this.#n.set(n,!0),e[t].isMember?this.#s.add(n):this.#s.delete(n)}}#a(t,e,s){if(!s)return p("span","muted where",`${e} layers`);let n=this.#s.has(t),i=n?"Sum these layers":"Show these layers one by one",o=()=>{this.#s.delete(t)||this.#s.add(t),this.#i(t,!0)},a=N(n?"fold":`show all ${e}`,i,o,"link where");return a.addEventListener("click",l=>l.stopPropagation()),a}#c(t,e){let{totals:s,profile:n}=this.#t,{measure:i,phases:o}=t,a=g=>i==="flops"?g.flops:g.device,l=g=>Number.isNaN(g)?"unknown":g>0&&st(g,"FLOP"),c=(g,b)=>{let k=g.isUnseen||g.rough>zn*ft(g.device);return b>0&&(s.lacksKernels?"\u2265":k?"~":"")+S(b)},h={device:{title:"device",style:"number",meaning:"Time in kernels. One that fuses several layers is shared by an estimate (~).",cell:g=>c(g,ft(g.device))||g.isUnseen&&"unknown"},host:{title:"host",style:"number",meaning:"Time inside the JAX calls that the layer made",cell:({host:g})=>g>0&&S(g)},flops:{title:"FLOPs",style:"number work",meaning:"Of all calls",cell:g=>l(ft(g.flops))}},d=Object.fromEntries([...o,i].map((g,b)=>[g,n.data.tones[Kn[b]]])),f=g=>i==="host"?{host:g.host}:Object.fromEntries([...o,i].map((b,k)=>[b,a(g)[k]])),m=i==="flops"?g=>st(g,"FLOP"):S,w=[...o.keys()].filter(g=>a(e)[g]),u=[i==="host"&&ft(e.device)>0&&h.device,i==="device"&&Wn(t)&&h.host,i!=="flops"&&t.flops?.some(Boolean)&&!s.isRange&&h.flops];return[{...h[i],style:`${h[i].style} strong`},{title:"",style:"share",cell:g=>pt(t,g)>0&&P(pt(t,g),pt(t,e))},{title:"",style:"bar optional",cell:g=>L(d,f(g),pt(t,e),m)},...(w.length>1?w:[]).map(g=>({title:o[g],style:`number ${o[g]} ${i==="flops"?"work":""}`,cell:b=>i==="flops"?l(b.flops[g]):c(b,b.device[g])})),...u.flatMap(g=>g?[{...g,style:`${g.style} optional`}]:[])]}};function ft(r){return r.reduce((t,e)=>t+e)}function pt({measure:r},t){return r==="host"?t.host:ft(t[r].map(e=>e||0))}function Wn({pieces:r,rows:t}){let e=t.find(({name:s})=>!s)?.scopes[0];return r.host.some((s,n)=>s>0&&r.scope[n]!==e)}var ws=`.loops .row > .share {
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
`;var Hn=.1,Un=20,Gn={time:"number strong",share:"share","a pass":"number optional"},Xt=class{#t;#e=new R("Loops","treegrid");#n=p("div","hint");#s=new Map;controls=[];element=p("div","loops",this.#e.element,this.#n);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#o(s.rows),o=t.pick&&t.origin!==this?n.find(({row:w})=>this.#r(w)):void 0;for(let w=o?.parent;w;w=w.parent)this.#s.set(w.key,!0);let a=[],l=n.filter(({parent:w})=>!w).reverse();for(let w;w=l.pop();)a.push(w),this.#i(w,n[0])&&l.push(...[...w.children].reverse());let c=Object.entries(s.meanings).map(([w,u])=>({title:w,meaning:u,style:Gn[w]??`number ${w}`})),h=c.findIndex(({title:w})=>w==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let d=a.map(w=>this.#a(w,this.#i(w,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],d,"There are no loops."),o&&this.#e.reveal(a.indexOf(o));let f=e.range?["Loops are summed over the whole profile, not the range."]:[],m=[...s.remarks,...f];$(this.#n,...m.map(w=>p("div","",...T(w))))}#o(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(i=>{let o=n[i.depth-1],a=[o?.key,s[i.place]?.label,e[i.detail]].join(),l=o?o.weight*i.share:1,c={row:i,key:a,weight:l,parent:o,children:[]};return o?.children.push(c),n[i.depth]=c})}#i(t,e){let{row:s,parent:n,weight:i,key:o}=t,a=(n?i:s.share)>Hn||t===e;return this.#s.get(o)??(s.what==="loop"&&a)}#r(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:i}=e.selection;return i!==void 0?t.kernel>0&&s[t.kernel]===i:t.what!=="op"&&e.isPicked(n[t.place])}#a({row:t,key:e,children:s},n,i){let o=this.#t,{strings:a,places:l,tones:c}=o.profile.data,h=l[t.place],d=s.length?n:void 0,f=t.what==="op"&&a[t.kernel]||void 0,m=()=>{let u=T(a[t.text]),g=t.tags.map(v=>p("span","tag",v)),b=h&&p("span","muted",`${h.label} `),k={loop:()=>[p("b","",...u," "),...g,b,h?.code],line:()=>h?[b,h.code]:[p("span","muted","no line")],op:()=>[...u," ",...g,p("span","muted",a[t.detail])],rest:()=>[p("span","muted",...u)]}[t.what](),x=`margin-left:${Math.min(t.depth,Un)*12}px`,y=[a[t.text],a[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,i),L(c,{device:Math.min(t.share,1)},1,v=>P(v,1)),...t.cells.slice(i),[p("span",{class:d===void 0?"leaf":"twisty",style:x}),p("span",{title:y},...k)]]},w=()=>{this.#s.set(e,!n),this.update({})};return{cells:m,style:`is-${t.what}`,depth:t.depth,open:d,toggle:d===void 0?void 0:w,marked:this.#r(t),choose:h||f?()=>o.toggle({place:h,name:f},this):void 0}}};var bs=[ds,ps,ws,fs,es,cs],ks=[{name:"Loops",document:"loops",View:Xt},{name:"Layers",document:"layers",View:Gt},{name:"Buffers",document:"buffers",View:Dt},{name:"Compiles",document:"compiles",View:Ut},{name:"Threads",document:"threads",View:_t}];function xs(r,t){return r.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:o,remarks:a})=>{let l=[...Object.entries(i),["line",""],["",""]],c=p("tr","",...l.map(([h,d])=>p("th",{title:d},h)));return p("section",{class:"panel","aria-label":e},p("div","",p("b","",`${e} `),p("span","muted",s)),n.length>0&&p("div","chart",...n.map(h=>Xn(r,t,h))),o.length>0&&p("table","",c,...o.map(h=>Vn(r,h))),...a.map(h=>p("div","hint",...T(h))))})}function Xn(r,t,{height:e,tone:s,label:n,start_ns:i,end_ns:o}){let a=()=>r.range?.[0]===i&&r.range[1]===o,l=`height:${100*e}%;background:${r.profile.data.tones[s]}`,c=p("span",{role:"img","aria-label":n,onclick:()=>r.selectRange(a()?void 0:[i,o]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},p("i",{style:l}));return r.listeners.add(()=>c.classList.toggle("marked",a())),c}function Vn(r,{numbers:t,text:e,place:s}){let n=s?.line?N(s.label,s.file,()=>r.toggle({place:s}),"link"):s&&p("span","link muted",s.label),i=p("tr",s?"":"muted",...t.map(o=>p("td","",o)),p("td","",...T(e)),p("td","",n),p("td","",p("code",{title:s?.code},s?.code)));return r.listeners.add(()=>i.classList.toggle("marked",r.isPicked(s??void 0))),i}var ys=`:host {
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
`;var Oe=.1,qn=["python","compile","dispatch","transfer"];function vs({data:r}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:r.sites,time:r.wall,...t}}var Se=(r,t)=>r.compile[t]>0&&!r.host[t],Vt=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#n=!1;#s=!1;#o=!1;#i=!1;#r;constructor(t,e,s,n,i=!1){let{amounts:o}=this.#r=e,a=0;for(let l of s){for(let m of qn)this.parts[m]+=o[m][l];this.parts.host+=o.unsplit[l];let c=e.isRange&&!t.data.isForeign;this.parts[c?"wait":"device"]+=o.waited[l],t.sites.nested[l]?a+=o.host[l]:this.host+=o.host[l];let h=t.kind(l);this.device+=o.device[l],this.calls+=h==="op"?o.count[l]:0,this.count+=o.count[l],this.bytes+=o.bytes[l];let d=n?t.sites.shared[l]:0,f=i&&Se(t.sites,l);this.#t+=o[f?"compile":"inferred"][l],this.#t+=d*o.waited[l],this.#e+=o.rough[l]+d*o.device[l],this.#n||=o.unseen[l]>0,this.#s||=o.uncounted[l]>0,this.#o||=o.extrapolated[l]>0,this.#i||=h==="kernel"}this.host||=a,this.cost=Object.values(this.parts).reduce((l,c)=>l+c),this.#n||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#s)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#r,n=this[t],i=t==="count"||t==="bytes",o=i?this.#s:t==="device"&&this.#n;if(!n)return o?"unknown":"";let a={cost:e||this.#t>Oe*n,host:e,device:o||this.#e>Oe*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#o,bytes:this.#o}[t];return((t==="device"||i&&this.#i)&&s||i&&o?"\u2265":a?"~":"")+(t==="bytes"?_:i||t==="calls"?O:S)(n)}};function $s(r,{amounts:t,isRough:e},s,n){let[i,o,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let f of s){let m=n==="kernel"?t.runs[f]:t.host[f];a+=m,r.kind(f)===n&&(l+=t.events[f],c+=t.roughRuns[f],t.events[f]?r.sites.shortest[f]<0?i=o=NaN:(i=Math.min(i,r.sites.shortest[f]),o=Math.max(o,r.sites.longest[f])):h+=m)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let d=n==="kernel"?c>Oe*a:e;return[i,o]=[i+h/l,o+h/l],{min:i,mean:a/l,max:o,events:l,isEstimate:d}}var Ms={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],"what it does":["does"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},Jn={op:"name",does:"what it does",place:"line",callPlace:"line",kernelPlace:"line"},kt=class{#t;#e;#n;#s=()=>this.update({});#o=lt("Filter",this.#s);#i;#r;#a;#c={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#n=new R(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),o=Object.keys(Ms[e]).filter(c=>c!=="shape"||s.hasShapes).filter(c=>c!=="what it does"||s.instructions),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#i=z("kind",e==="ops"?l:["kernel"],this.#s),this.#r=z("group by",o,this.#s),this.#a=e==="kernels"?new tt(t,this):void 0,this.element=p("div","",this.#n.element,this.#a?.element),this.controls=[this.#r.element,this.#o],e==="ops"&&i.length&&this.controls.unshift(this.#i.element)}update(t){let e=this.#t,s=Ms[this.#e][this.#r.select.value],n=this.#l(s);this.#a?.follow(t,!0);let i=this.#h(s,n),o=i.find(({heading:f,value:m})=>m&&f.title===this.#c.title),{value:a=()=>0,heading:l}=o??i[0],c=!o||this.#c.descending;n.sort((f,m)=>ii(a(f),a(m),c));let h=i.map(({heading:f,value:m})=>{let{title:w}=f;return{...f,sort:m&&(()=>{let b=!f.style.includes("number");this.#c={title:w,descending:f===l?!c:!b},this.update({})}),sorted:f===l?c?"descending":"ascending":void 0}}),d=n.map(f=>({cells:()=>i.map(({cell:m})=>m(f)),marked:f.sites.some(m=>e.matches?.[m]),choose:()=>e.toggle(this.#d(s,f),this)}));this.#n.show(h,d,this.#p()),t.pick&&t.origin!==this&&this.#n.reveal(d.findIndex(f=>f.marked))}#l(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#i.select.value,o=[i,...i==="op"?["kernel"]:[]].map(u=>n.indexOf(u)),{listed:a,send:l,launcher:c,kind:h}=s.sites,d=u=>i==="op"&&l[u]?c[u]:u,f=s.sitesWhere(u=>a[d(u)]&&o.includes(h[d(u)])),m=this.#o.value.toLowerCase().split(/\s+/);return[...C(f,u=>t.map(g=>Os(s,g,d(u))).join()).values()].map(u=>({sites:u,sum:e.sum(u,t.includes("place")),each:$s(s,e.totals,u,i),texts:ni(s,t,d(u[0]))})).filter(({sum:u})=>!u.isEmpty).filter(({texts:u})=>m.every(g=>u.join(" ").toLowerCase().includes(g)))}#h(t,e){let{profile:s,totals:n}=this.#t,i=this.#i.select.value,{isForeign:o}=s.data,a=o&&!n.isRange?ti:{},l=!o&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",h=i==="op"?"calls":"count",d=e.reduce((g,{sum:b})=>Math.max(g,b[c]),0),f=(g,b="number")=>({heading:{title:g,style:b,meaning:Qn[g],...a[g]},value:({sum:k})=>k.text(g)==="unknown"?NaN:k[g],cell:({sum:k})=>k.text(g)}),m=g=>({heading:{title:g,style:"number optional",meaning:i==="kernel"?Zn:void 0},value:({each:b})=>b[g],cell:({each:b})=>b.events>0&&(b.isEstimate?"~":"")+S(b[g])}),w=i!=="kernel"&&!n.isRange;return[f(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:g})=>{let b=i==="kernel"?"device":l?i:"";return L(s.data.tones,b?{[b]:g[c]}:g.parts,d)}},c==="cost"&&f("host"),i==="op"&&f("device"),f(h,"number short"),w&&m("min"),m("mean"),w&&m("max"),e.some(({sum:g})=>g.bytes>0)&&i!=="op"&&f("bytes","number optional"),...t.map((g,b)=>{let k=b>0&&t.length>2&&e.every(({texts:x})=>!x[b]);return g==="name"&&t.length>2?si(s):!k&&ei(g,b,t.length>2)})].filter(g=>g!==!1)}#d(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(f=>!s.sites.send[f]||f===e[0]),d=new Set(h.map(f=>Os(s,c,f)));return d.size===1?[...d][0]:-1},{strings:i,places:o}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?o[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=o[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:i[a]??(l?void 0:i[n("op")]),place:l}}#p(){let{profile:t,totals:e}=this.#t;return this.#o.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},Zn="The length of one run on one device. ~ is estimated, as without the tracer's cost.",Qn={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},ti={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function ei(r,t,e){let n=`code ${e&&["program","scope","phase"].includes(r)?"minor optional":""} ${t&&e?r:""}`;return{heading:{title:Jn[r]??r,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>p("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function si(r){return{heading:{title:"name",style:"code described"},value:({texts:t})=>t[0],cell:({sites:[t],texts:e})=>{let[s,n]=[r.label(t),r.text("name",t)],i=n!==s&&p("span","muted",`  ${n}`);return p("span",{title:i?e[0]:n},s||"(none)",i)}}}function Os(r,t,e){return t==="does"?r.kernels.does(e)||r.sites.name[e]:r.sites[t][e]}function ni(r,t,e){return t.map(s=>{if(s==="does")return r.label(e);if(s==="name"&&t.length>2)return`${r.label(e)} ${r.text(s,e)}`;if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return r.text(s,e);let n=r.data.places[r.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function ii(r,t,e){if(Number.isNaN(r)||Number.isNaN(t))return+Number.isNaN(r)-+Number.isNaN(t);let s=typeof r=="string"?oi.compare(r,`${t}`):r-+t;return e?-s:s}var oi=new Intl.Collator("en",{numeric:!0});var ri="no package",Ss="all packages";function Es(r){let{strings:t,trees:e}=r.original,i=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!i.length)return;let o=[ri,...i,...i.length>1?[Ss]:[]],{select:a,element:l}=z("include",o,()=>{r.include(i.filter(c=>[c,Ss].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function Ee(r,t){if(!t.length)return r;let{sites:e,strings:s}=r,n=r.trees.unfolded,i=n.steps.library.map(m=>t.includes(s[m])?0:m),o={...n,steps:{...n.steps,library:i}},a=new Int32Array(n.parent.length);n.step.forEach((m,w)=>{let u=!i[m]&&n.steps.place[m]>=0;a[w]=u?n.steps.place[m]:a[n.parent[w]]??-1});let l=Int32Array.from(n.ofSite,(m,w)=>a[m]>=0?a[m]:e.place[w]),c=m=>r.kinds[e.kind[m]]==="kernel",h=m=>c(m)&&e.launcher[m]>=0?e.launcher[m]:m,d=new Set(e.kernel.filter((m,w)=>l[m]!==l[w])),f=n.steps.place.filter((m,w)=>i[w]!==n.steps.library[w]);return{...r,sites:{...e,place:l,kernelPlace:l.map((m,w)=>l[e.kernel[w]]),callPlace:l.map((m,w)=>l[h(w)]),inferred:Float64Array.from(e.inferred,(m,w)=>l[w]!==e.place[w]&&Se(e,w)?e.compile[w]:m),shared:Float64Array.from(e.shared,(m,w)=>d.has(e.kernel[w])?1:m)},trees:{folded:ai(o),unfolded:o},source:li(r,new Set(f))}}function ai(r){let{name:t,library:e,place:s}=r.steps,n=C([...t.keys()],a=>`${e[a]} ${t[a]}`),i=new Int32Array(r.parent.length),o=new Int32Array(r.parent.length);return r.step.forEach((a,l)=>{let c=r.step[r.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];i[l]=o[r.parent[l]]??-1,o[l]=h||e[a]&&e[c]?i[l]:l}),{...r,parent:i,step:r.step.map(a=>e[a]&&n.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(r.ofSite,a=>o[a]??-1),steps:{...r.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function li({source:r,places:t},e){let s=C([...e],a=>t[a].file),n=r.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),i=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},o=[...s].map(([a,l])=>({file:a,rows:l.map(i).sort((c,h)=>c.line-h.line)}));return[...n,...o]}var ci=12,hi=80,di=["Source","Branches","Flame","Ops","Kernels","Layers"];function As(r,t,e){let s=Object.keys(t),n=p("span","controls"),i=Es(r),o=p("div",{role:"tabpanel"}),a=p("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),l=s[0],c={},h=y=>{a.hidden=!r.range;try{t[l].update(y)}catch(v){console.error(v),$(o,p("div",{class:"nothing",role:"alert"},`This view failed: ${v}`))}},d=y=>{l=y,m.forEach((v,M)=>{v.ariaSelected=`${s[M]===y}`,v.tabIndex=s[M]===y?0:-1}),$(n,...t[y].controls),i&&(i.hidden=!di.includes(y)),$(o,t[y].element),h({pick:r.matches!==void 0})},f=y=>{let v={ArrowLeft:-1,ArrowRight:1}[y.key];if(!v)return;B(y);let M=(s.indexOf(l)+v+s.length)%s.length;d(s[M]),m[M].focus()},m=s.map(y=>p("button",{type:"button",role:"tab",onclick:()=>d(y),onkeydown:f},y)),[w,u]=[0,0],g=()=>{let y=performance.now();h(c),[c,u]=[{},performance.now()-y]},b=Ot(g);r.listeners.add(({data:y,range:v,pick:M,origin:A})=>{M&&(c={...c,pick:M,origin:A}),v&&u>ci?(clearTimeout(w),w=setTimeout(g,hi)):(y||v||M)&&b()}),d(l);let k=p("span",{role:"tablist"},...m),x=p("div","toolbar",k,e,n,i);return{element:p("section","views",x,o,a),refresh:()=>h({})}}var Ae=5,pi={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function Yt(r,t){let{profile:e}=r,{site:s,value:n,merged:i,count:o}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.label(s[t]);return i[t]?`${O(o[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function qt(r,t){let{profile:e}=r,{site:s,start:n,length:i,value:o,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${S(i[t])} from ${Q(n[t],i[t]/100)}`;if(a[t])return fi(r,t,h);let[d,f]=[s[t],e.role(t)];if(d<0)return[p("b","",Yt(r,t)),h,pi[f]];let[m,w,u]=[e.text("name",d),e.place(d),e.kind(d)],g={wait:"waiting in",running:"unfinished work of"}[f]??u,b=["scope","phase",u==="kernel"?"result":"shape"],k=f==="event"&&u==="op"?r.launchedBy(t).length:0,x=m!==e.label(d)&&p("span","muted",` ${m}`),y=n[t]-n[l[t]];return[p("span","",`${g} `,p("b","",e.label(d)),x),h+(o[t]>=0?` \xB7 ${_(o[t])}`:""),w&&p("code","",`${w.label} ${w.code}`),b.map(v=>e.text(v,d)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${G(k,"kernel")}`,u==="kernel"&&`launched by ${e.text("op",d)}${y>0?`, ${S(y)} earlier`:""}`]}function fi(r,t,e){let{count:s,length:n,shared:i}=r.profile.bars,[o,a]=r.block(t),l=Array.from({length:a-o},(h,d)=>o+d),c=l.reduce((h,d)=>h+s[d],0);return[p("b","",`${G(c,"event")}, merged`),e,...l.slice(0,Ae).map(h=>`${Yt(r,h)}: ${S(n[h]-i[h])}`),l.length>Ae&&`and ${l.length-Ae} more`]}function I(r,t,e=0,s=r.length){for(;e<s;){let n=e+s>>>1;r[n]>t?s=n:e=n+1}return e}function et(r,{clientX:t}){let{left:e,width:s}=r.getBoundingClientRect();return(t-e)/s}function Jt(r,t){r.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(et(r,e),e),n=new AbortController,i={signal:n.signal},o=!1,a=l=>{o||=Math.hypot(l.x-e.x,l.y-e.y)>3,o&&s.move(et(r,l),l)};r.setPointerCapture(e.pointerId),r.addEventListener("pointermove",a,i),r.addEventListener("pointerup",l=>o||s.click?.(l),i),r.addEventListener("lostpointercapture",()=>n.abort(),i)}),r.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var mi=4;function Ts({timeline:{hosts:r}}){return new Set(r.length<=mi?r.keys():[])}function Ls({kind:r,track:t}){return r==="events"&&t===0}function Ns(r,t,e,s){let n={type:"button",class:"name host fold",style:`height:${r.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return p("button",n,t.name)}function Rs(r,{top:t,height:e},s){r.tint(.07,[0,t,r.width,e]),r.write(s.detail,4,t+e/2+1,r.width-8,void 0,.65)}var X=18,it=16,Ps=30,Zt=2,Te=[0,.16,-.12],xt=class{lanes=[];rows=[];allRows=[];height=X;litBefore;litEvents=0;constructor(t,e=Ts(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(o=>Te.map(a=>bt(o).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(i,([o,a,l])=>o|a<<8|l<<16),this.inks=i.map(Nt),this.shadeOfSite=Uint8Array.from(t.sites.name,(o,a)=>["op","kernel","span"].includes(t.kind(a))?o%Te.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let o=0;o<s.start.length;o++){let a=s.length[o]-(s.merged[o]?s.shared[o]:0);this.busyBefore[o+1]=this.busyBefore[o]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*Te.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let o=0;o<e.length;o++){let a=e[o]<0?0:t[e[o]];i[o+1]=i[o]+a,a&&s[o]===this.eventRole&&(this.litEvents+=n[o])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:o}=this.profile,a=I(i,s,t,e),l=a<e?Math.max(o.start[a]-s,0):1/0,c=a>t?s-i[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[I(e,e[t]-.5,n,i),I(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,o=this.litBefore??[],a=(c,h,d)=>s*(n[c]-h||c-d),l=-1;for(let c=0;c<n.length;c++)o[c+1]===o[c]||i[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:o,to:a}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=o;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],X];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*Zt+(s?0:it);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*Zt,band:e},this.lanes.push(n));let i=s&&!Ls(e),o={...t,top:n.top+(i?Zt:n.height-Zt)};this.allRows.push(o),!i&&(this.rows.push(o),n.height+=it,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:Ps,counter:t}),this.height+=Ps}};var Is=56<<24|9474192,_s=.4;function Cs(r,{from:t,to:e},s,n,i,o){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=r,{start:d,length:f,merged:m}=a.bars,w=I(d,n+i*s.length,t,e),u=I(a.ends,n-.5,t,e);for(;u<w;){let g=(d[u]-n)/i,b=f[u]>=i,k=Math.max(b?Math.round(g):Math.floor(g),0),x=u+1;if(b)m[u]&&(x=I(d,d[u],x,w));else for(x=I(d,n+(k+1)*i,x,w);f[x-1]>=i;)x--;let y=l[x]-l[u],v=!c||c[x]>c[u],M=u;c&&v?M=I(c,c[u],u,x+1)-1:b||(M=I(l,l[u]+y/2,u+1,x)-1);let A=c?1:Math.min(y/(b?f[u]:i),1),j=Math.round(255*(_s+(1-_s)*A)),H=v?j<<24|h[r.colour(M)]:Is,D=k+1;if(b){let K=Math.round(g+f[u]/i);if(D=Math.min(K-k>3?K-1:K,s.length),s.fill(H,k,Math.max(D,0)),m[u])for(let ot=k+3;ot<D;ot+=4)s[ot]=0}else(H!==Is||!s[k])&&(s[k]=H);(b||x===u+1)&&o?.(M,k,D,v),u=x}}var Le="#2f80ed",mt=class{element=p("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#n=p("canvas");#s=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,o]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!i||!o?!1:((s.width!==i||s.height!==o)&&Object.assign(s,{width:i,height:o}),n.setTransform(i/this.width,0,0,o/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,o=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:o,fillStyle:i}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#s.size>5e3&&this.#s.clear();let e=this.#s.get(t)??this.pen.measureText(t).width;return this.#s.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(o,a)=>[Math.max(this.x(o),0),Math.min(this.x(t.end[a]),this.width)]).filter(([o,a])=>a>o);if(!i.length)return i;n.save(),n.beginPath();for(let[o,a]of i)n.rect(o,e,a-o,s);n.clip(),n.beginPath();for(let o=-s;o<this.width;o+=7)n.moveTo(o,e+s),n.lineTo(o+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},o]=[this.element,this.#n];if(!e.length)return n;let a=new ImageData(i,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/i],h=this.#e/i,d=Math.round(this.#t/h)*h;return e.forEach((f,m)=>{let w=l.subarray(m*i,(m+1)*i);Cs(t,f,w,d,h,(u,g,b,k)=>{n.push({bar:u,left:g*c,right:b*c,isLit:k,row:m})})}),(o.width!==i||o.height<e.length)&&Object.assign(o,{width:i,height:e.length}),o.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:f},m)=>{this.pen.drawImage(o,0,m,i,1,0,f,this.width,s)}),n}};var Qt=it-1,ui=90,gi=300;function Fs(r,t,e,{scroll:s,range:n,focus:i}){let{pen:o,width:a,height:l}=r,c=(f,m)=>f+m>s+X&&f<s+l,h=wi(r,e);o.save(),o.beginPath(),o.rect(0,X,a,l),o.clip(),o.translate(0,-s);for(let f of t.lanes.filter(({top:m,height:w})=>c(m,w)))r.tint(.12,[0,f.top,a,1]),f.counter&&xi(r,e,f,f.counter,t.profile.data.tones),f.band?.kind==="kernels"&&bi(r,t.profile.unknown(f.band),f),f.heads!==void 0&&t.open.has(f.heads)&&Rs(r,f,t.profile.data.timeline.hosts[f.heads]);let d=t.rows.filter(({top:f})=>c(f,it));for(let{bar:f,left:m,right:w,isLit:u,row:g}of r.bars(t,d,Qt)){let{top:b,band:k}=d[g],{length:x,merged:y}=t.profile.bars;if(k.kind==="spans"&&!x[f])ki(r,m,b);else if(w-m>24){let v=u&&!y[f]?t.inks[t.colour(f)]:void 0,M=b+Qt/2+.5;r.write(Yt(t,f),m+3,M,w-m-6,v,u?1:.5)}}return i&&yi(r,t,i),o.restore(),n&&Re(r,n,!0),h}function wi(r,t){let e=Math.max(t.span*ui/r.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(o=>o*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let o=Math.ceil(t.start/n)*n;o<=t.end;o+=n){let a=Math.round(r.x(o)),l=(i?"+":"")+Q(o-i,n,t.end-i);r.tint(.08,[a,0,1,r.height]),a+4+r.measure(l)<r.width&&r.write(l,a+4,X/2,r.width,void 0,.65)}return i}function bi(r,t,{top:e,height:s}){for(let[n,i]of r.hatch(t,e+1,s-1)){let o=i-n>220?"unknown: kernels not traced":"unknown",a=r.measure(o);if(a+12>i-n)continue;let l=(n+i-a)/2;r.pen.clearRect(l-3,e+s/2-6,a+6,13),r.write(o,l,e+s/2+1,a,void 0,.6)}}function ki({pen:r,theme:t},e,s){r.fillStyle=t.ink,r.beginPath(),r.moveTo(e-3.5,s),r.lineTo(e+4.5,s),r.lineTo(e+.5,s+7),r.fill()}var Ne=new WeakMap;function te(r){let[t,e]=Ne.get(r)??[r.isBytes?0:1/0,-1/0];if(!Ne.has(r)){for(let s of r.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);Ne.set(r,[t,e])}return[t,e]}function xi({pen:r,width:t},e,{top:s,height:n},i,o){let[a,l]=te(i),{time:c,value:h}=i,d=u=>s+4+(n-8)*(l>a?(l-u)/(l-a):.5),[f,m]=[new Path2D,new Path2D],w=I(c,e.start);for(let u=0;u<t;u++){let g=w?h[w-1]:NaN,b=g;for(let y=e.timeAt((u+1)/t);c[w]<=y;w++){let v=h[w];(v<g||Number.isNaN(g))&&(g=v),(v>b||Number.isNaN(b))&&(b=v)}if(Number.isNaN(g))continue;let[k,x]=[b,g].map(y=>d(Math.min(Math.max(y,a),l)));f.rect(u,k-.75,1,x-k+1.5),m.rect(u,x,1,s+n-x)}r.fillStyle=o.transfer,r.fill(f),r.globalAlpha=.15,r.fill(m),r.globalAlpha=1}function yi(r,t,{bar:e,call:s,kernels:n}){let{pen:i}=r,{bars:o,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let d=r.x(o.start[h]);return{left:d,width:Math.max(r.x(a[h])-d,1),top:t.rowOf(h).top}};i.strokeStyle=i.fillStyle=r.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,gi)])){let{left:d,width:f,top:m}=l(h);i.lineWidth=h===e?2:.6,i.strokeRect(d,m,f,Qt)}let c=new Map;for(let h of n){let{band:d}=t.rowOf(h),f=c.get(d);(f===void 0||o.start[h]<o.start[f])&&c.set(d,h)}i.lineWidth=1.25;for(let h of c.values()){let[d,f]=[l(s),l(h)],[m,w]=[d.left+Math.min(d.width/2,4),d.top+Qt],[u,g]=[f.left+Math.min(f.width/2,4),f.top-5];i.beginPath(),i.moveTo(m,w),i.bezierCurveTo(m,(w+g)/2+6,u,(w+g)/2-6,u,g),i.stroke(),i.fill(new Path2D(`M${u-3.5} ${g-1}h7l-3.5 7z`))}}function Re(r,[t,e],s){let{width:n,height:i}=r,[o,a]=[r.x(t),r.x(e)];r.tint(.13,[o,0,a-o,i],Le);for(let f of[o,a-1])r.tint(1,[Math.round(f),0,1,i],Le);if(!s||a<0||o>n)return;let l=S(e-t),c=r.measure(l)+10,h=(Math.max(o,0)+Math.min(a,n))/2,d=Math.min(Math.max(h-c/2,0),n-c);r.tint(1,[d,1,c,X-3],"#1967d2"),r.write(l,d+5,X/2,c,"#fff")}var yt=5,Bs=4,ee=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new mt(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#n(et(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),Jt(s,n=>{let{start:i,end:o,limit:a,span:l}=t,c=this.#n(n),h={start:o,end:i}[c]??n*a;return{move(d){let[f,m]=[Math.min(Math.max(d,0),1)*a,(d-n)*a];c==="inside"?t.show(i+m,o+m):t.show(Math.min(h,f),Math.max(h,f))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:o}=s,a=(o-4)/2,l=t.allRows.filter(({band:f})=>f.host<=0),c=[...C(l,({band:f})=>f).values()].flatMap(f=>f.slice(0,Bs)).filter(({band:f})=>f.kind==="kernels"||f.kind==="events"&&!f.track).slice(0,4*Bs).map(f=>({...f,top:f.band.kind==="kernels"?2+a:2}));if(c.some(({band:f})=>f.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&Re(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),i-3),d=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,o],"#000"),s.tint(.65,[d,0,i-d,o],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,d-h,o-1.5)}#n(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[o,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||o<a-yt||o>l+yt?"outside":l-a<3*yt?"inside":o<a+yt?"start":o>l-yt?"end":"inside"}};var zs=60,vi=16,Pe={KeyW:(r,t,e)=>r.zoom(Math.exp(-t/250),e),KeyS:(r,t,e)=>r.zoom(Math.exp(t/250),e),KeyA:(r,t)=>r.pan(-t/900),KeyD:(r,t)=>r.pan(t/900)};function js(r,t,e,s){let n;t.addEventListener("pointermove",c=>n=et(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let h=c.deltaMode?vi:1,[d,f]=[c.deltaX*h,c.deltaY*h],m=c.ctrlKey||c.metaKey;if(!m&&(c.shiftKey||Math.abs(d)>Math.abs(f))){if(e.isWhole)return;e.pan((d||f)/t.clientWidth)}else if(m||r.matches(":focus")&&!(e.isWhole&&f>0)){let w=m&&Math.abs(f)<40?f/100:f/300;e.zoom(Math.exp(Math.min(Math.max(w,-1),1)),et(t,c))}else return;B(c)};t.addEventListener("wheel",i,{passive:!1});let o=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,d]of o)c<=d||(Pe[h](e,Math.min(c-d,100),n??s()),o.set(h,c));a=o.size>0,a&&requestAnimationFrame(l)};r.addEventListener("keydown",c=>{if(U(c))return o.clear();c.code in Pe&&(B(c),!o.has(c.code)&&(o.set(c.code,performance.now()+zs),Pe[c.code](e,zs,n??s()),a||l()))}),r.addEventListener("keyup",c=>o.delete(c.code)),r.addEventListener("blur",()=>o.clear())}var se=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var $i=3,ne=class{focus;onFocus=()=>{};redraw=Ot(()=>this.#h());#t;#e;#n;#s;#o=p("div","corner");#i=p("div","names");#r=p("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new xt(t.profile),this.view=new se(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#n=new mt(e),this.#s=new ee(this.view,e);let n=this.#n.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=p("div",{class:"frame",...i},this.#s.element,this.#r),$(this.#r,this.#i,n),this.#r.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),js(this.element,n,this.view,()=>this.#a()),Jt(n,(o,a)=>this.#p(o,a)),n.className="lanes",n.addEventListener("pointermove",o=>this.#f(o)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#r)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new xt(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),o=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:o,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#r,{top:i}=this.scene.rowOf(t),o=i+it-n;this.#r.scrollTop=Math.min(Math.max(s,o),i-X),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(o=>this.times(o)).reduce((o,a)=>[Math.min(o[0],a[0]),Math.max(o[1],a[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let o=this.scene.open.has(n);return Ns(s,t[n],o,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[n],!o),this.#i.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:Mi(s)};return p("div",i,s.name)});$(this.#i,this.#o,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#n,this,this.#t],{clientHeight:o,scrollTop:a}=this.#r;if(t.element.style.height=`${Math.min(o,s.height)}px`,!t.begin(e.start,e.end))return;let l=Fs(t,s,e,{scroll:a,range:i,focus:n});this.#o.textContent=l?Q(l,e.span*10):"",this.#s.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#n,o=t.clientY-n.getBoundingClientRect().top,a=o<X?-1:o+this.#r.scrollTop,l=e.timeAt(et(n,t)),c=$i*e.span/i,h=s.rows.find(({top:d})=>a>=d&&a<d+it);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(d=>Math.abs(d-l)<2*c)??-1:-1,lane:s.lanes.find(({top:d,height:f})=>a>=d&&a<d+f),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:o,edge:a,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),o||e.shiftKey){let f=a<0?i:s.range?.[1-a]??i;return{move:m=>{let w=n.timeAt(Math.min(Math.max(m,0),1));s.selectRange([Math.min(f,w),Math.max(f,w)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:d}]=[n,this.#r];return{move:(f,{clientY:m})=>{n.show(c+(t-f)*h,c+(1+t-f)*h),this.#r.scrollTop=d+e.clientY-m},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:o}=this.#d(t),a=s||t.shiftKey,l=o>=0?"pointer":this.view.isWhole?"":"grab";this.#n.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),h=c&&c.start[I(c.end,e)]<=e,d=i?.counter?I(i.counter.time,e)-1:-1;if(o>=0)this.#e.show(t,...qt(this.scene,o));else if(i?.counter&&d>=0){let{name:f,value:m,time:w,isBytes:u}=i.counter,g=`since ${Q(w[d],this.view.span/1e3)}`;this.#e.show(t,p("b","",`${f} = ${(u?_:he)(m[d])}`),g)}else i?.band?.kind==="kernels"&&h?this.#e.show(t,p("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function Mi({name:r,band:t,counter:e}){return e?.isBytes?`${r}: live arrays, up to ${_(te(e)[1])}`:e?`${r}: a counter, from ${te(e).map(he).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?r:`${r}: gaps are Python`}var Oi=.004,Si=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Ei={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},Ai={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},ie=class{#t;#e;#n=lt("Search events",()=>this.#i());#s=p("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new ne(t,e,s),{view:o}=i,a=Si.map(([u,g])=>p("span","",p("kbd","",u),` ${g}`)),l=t.profile.data.isForeign?Ai:Ei,c=Object.entries(l).map(([u,g])=>p("span","",nt(t.profile.data.tones[u]),g)),h=p("div",{class:"help",hidden:!0},p("div","legend",...a),p("div","legend",...c)),d=N("Timeline","Show or hide the timeline",()=>m(i.element.hidden!==!1),"fold"),f=p("span","controls",this.#n,N("\u2212","Zoom out (S)",()=>o.zoom(2)),N("+","Zoom in (W)",()=>o.zoom(.5)),N("all","Show everything (0)",()=>o.show(0,o.limit)),N("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),m=u=>{d.ariaExpanded=`${u}`,i.element.hidden=f.hidden=this.#s.hidden=!u,h.hidden=!0};m(!0);let w=p("div","toolbar",d,n,this.#s,f);this.element=p("section","timeline",w,h,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",u=>this.#l(u)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#n.addEventListener("keydown",u=>this.#c(u)),t.listeners.add(u=>this.#o(u)),this.#a()}#o({data:t,range:e,pick:s,origin:n}){let[i,o]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#n.value="",i.setFocus(-1)),(t||s)&&this.#r(),n!==i&&e&&o.range&&i.view.include(...o.range),n!==i&&s&&o.matches){let{scene:a,view:l}=i,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...i.times(h))}i.redraw()}#i(){this.#e.setFocus(-1),this.#r(),this.#t.askForDetail()}#r(){let{profile:t,matches:e}=this.#t,s=this.#n.value.toLowerCase().split(/\s+/).filter(Boolean),n=o=>{let l=[...[t.kind(o),t.text("name",o),t.text("scope",o)],t.label(o)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(o,a)=>n(a));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=qt(t,e.bar);$(this.#s,n," \xB7 ",i)}else if(t.litBefore){let n=this.#n.value&&t.litEvents?" \xB7 Enter goes to the next":"";$(this.#s,`${G(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";$(this.#s,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")B(t),this.#n.value="",this.#r(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!U(t)){B(t);let o=t.shiftKey?-1:1,a=i?e.times(i.bar)[0]:o>0?n.start:n.end,l=s.nextLit(a,i?.bar??-1,o),c=l<0?s.nextLit(-o*(1/0),-1,o):l;if(c<0||!s.litBefore)return;let[h,d]=e.times(c),f=d-h;f&&f<Oi*n.span&&n.frame(h-8*f,d+8*f),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,o={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#n.focus()};t.key==="Escape"?(i?B(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in o&&!U(t)&&(B(t),o[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:o}=s,a=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(o)if(t){let[{from:c,to:h},[d,f]]=[n.rowOf(o.bar),n.block(o.bar)],m=t>0?f:d-1;l=m>=c&&m<h?n.block(m)[0]:-1}else{let c=a[a.indexOf(n.rowOf(o.bar))+e];l=c?n.nearest(c,s.times(o.bar)[0],1/0):-1}else{let c=a.find(({band:h})=>h.kind==="events")??a[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var ut=14,oe=class{element=p("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=$(this.element,...s.map(f=>f&&p("div","",f)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[o,a]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,h=o+ut+l<i.width?o+ut:o-ut-l,d=a+ut+c<i.height?a+ut:a-ut-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(d,0)}px`}hide(){this.element.hidden=!0}};var Ie=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],Ks={report:Ie,page:Ie,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function _e(r,t,e){let s=p("div",{class:`report ${e==="page"?e:""}`,onkeydown:m=>Ti(m,t)});r.attachShadow({mode:"open"}).append(p("style","",ys,...bs),s);let[n,i]=[new Lt(s),new oe],{data:o}=t.profile,a=Ks[e]===Ie,l=t.profile.ends.length>0||o.timeline.counters.length>0,c=Ks[e].filter(m=>m==="Devices"?o.deviceTables.length>0:o.inspection?m==="Source"||m==="Kernels":a?o.isForeign&&m==="Source"?o.source.length>0:o.isForeign&&m==="Kernels"?o.hasKernels:m==="Timeline"?l:o.source.length>0||l:!0),h=new At(t,e==="counts"),d={Source:()=>new(o.inspection?zt:Ct)(t),Branches:()=>new St(t,h),Flame:()=>new Pt(t,h,i),Ops:()=>new kt(t,"ops"),Kernels:()=>o.inspection?new jt(t):new kt(t,"kernels"),Devices:()=>new Tt(t)},f=c.filter(m=>m in d).map(m=>[m,d[m]()]);for(let{name:m,document:w,View:u}of a?ks:[]){let g=o.inspection&&w==="buffers"?0:f.length;o[w]&&f.splice(g,0,[m,new u(t,i)])}if(a&&s.append(He(o),Ge(t),Ue(o)),a&&s.append(...xs(t,i)),c.includes("Timeline")){let m=f.length?void 0:de(t);s.append(new ie(t,n,i,m).element)}if(f.length){let{element:m,refresh:w}=As(t,Object.fromEntries(f),de(t));h.onChange=w,s.append(m)}a&&s.append(je(t)),s.append(We(t,a),i.element)}function Ti(r,t){let e=r.key===" "||r.key==="Enter",s=!(r.shiftKey||r.ctrlKey||r.metaKey||r.altKey);r.key==="Escape"&&Object.keys(t.selection).length?(B(r),t.select({})):e&&s&&r.stopPropagation()}var re=.01,Li=2e4,Ni=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],Ri=["host","python","compile","dispatch","transfer"],Pi=["device","rough","runs","roughRuns"],Ws=new WeakMap;function Ds(r,t,e){let{sites:s,data:n}=r,{amounts:i,doubtful:o}=Hs(r,t,e),{count:a}=i;Ii(r,i);for(let h of[i.device,i.rough,i.compile]){let d=h.slice();h.forEach((f,m)=>h[m]=d[s.kernel[m]]*s.part[m])}s.compile.forEach((h,d)=>{let f=s.part[d]<1&&i.compile[d]<(1-re)*h,m=h&&s.inferred[d]*i.compile[d]/h;i.inferred[d]+=f?i.compile[d]:m});let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Fi(h,t,e)>re*(e-t));for(let h=0;h<r.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,n.isForeign&&(i.waited[h]+=i.device[h]);let d=r.kind(h)==="op"&&a[h]>0;i.unseen[h]=+(d&&(l||s.unseen[h]>0))}let c=o>re*(e-t);return{amounts:i,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function Hs(r,t,e){let{bars:s,ends:n,data:i}=r,o=Ni.map(v=>[v,new Float64Array(r.siteCount)]),a=Object.fromEntries(o),{python:l,compile:c,dispatch:h,transfer:d,waited:f,host:m,device:w,count:u}=a,g={python:l,compile:c,dispatch:h,transfer:d,sync:d,wait:f},b=Object.keys(i.tones).map(v=>g[v]),[k,x]=["event","wait"].map(v=>i.roles.indexOf(v)),y=0;for(let[v,M]of r.rows.entries()){let{band:A,depth:j,from:H,to:D}=M;if(A.kind==="steps"||A.kind==="running")continue;let K=i.timeline.hosts[A.host]?.weight??1,ot=I(s.start,e-.5,H,D);for(let E=I(n,t-.5,H,D);E<ot;E++){let[W,J]=[s.site[E],s.length[E]],[V,Z]=[Math.max(s.start[E],t),Math.min(n[E],e)];if(W<0||J&&V===Z)continue;let F=J?(Z-V)/J:1,Y=J-s.shared[E],Ce=r.kind(W),Xs=s.role[E]===k;if(Ce==="kernel"){let Mt=(Y-s.overlap[E])*F,gt=F<1?Ci(r,M,E,V,Z):Mt;w[W]+=(gt??Mt)*K,gt===void 0&&(a.rough[W]+=Mt*K);let at=(s.merged[E]?Y:J)*F*K;a.runs[W]+=at,s.merged[E]&&(a.roughRuns[W]+=at)}else{let gt=F<1&&Y>0&&Y<J?_i(r,v,E,V,Z):Y*F,at=(gt??Y*F)*K;gt===void 0&&(y+=Math.min(Y,s.shared[E],Z-V,J-(Z-V))),s.role[E]===x&&!j&&["op","transfer"].includes(Ce)||(m[W]+=at);let Fe=b[s.tone[E]];!i.isForeign&&Fe&&A.track===0&&(Fe[W]+=at),i.isForeign&&A.kind!=="spans"&&((A.kind==="kernels"?f:a.unsplit)[W]+=at)}Xs&&(u[W]+=(s.merged[E]?s.count[E]*F:1)*K,a.events[W]+=s.count[E]*F*K,a.bytes[W]+=Math.max(s.value[E],0)*(s.merged[E]?F:1)*K)}}return{amounts:a,doubtful:y}}function Ii(r,t){let{sites:e,siteCount:s,data:n}=r,i=Ws.get(r)??Hs(r,-1,n.timeline.end+1).amounts;Ws.set(r,i);let o=new Float64Array(s);e.device.forEach((a,l)=>o[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(i.host[a]>e.host[a])for(let c of Ri)t[c][a]*=e.host[a]/i.host[a];if(!(i.device[a]>o[a]))continue;let l=o[a]/i.device[a];for(let c of Pi)t[c][a]*=l;l<1-re&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function _i({bars:r,ends:t,rows:e},s,n,i,o){let a=e.at(s+1);if(r.merged[n]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=o-i,c=I(r.start,o-.5,a.from,a.to);for(let h=I(t,i,a.from,a.to);h<c;h++){if(r.merged[h])return;r.start[h]<r.start[n]||(l-=Math.min(t[h],o)-Math.max(r.start[h],i))}return l}function Ci(r,t,e,s,n){let{bars:i,ends:o,sites:a,data:l}=r,c=Object.keys(l.tones).indexOf("collective"),h=g=>a.holds[i.site[g]]?2:+(i.tone[g]===c),d=[];if(t.band.process<0)return 0;for(let{band:g,from:b,to:k}of r.rows){if(g.process!==t.band.process)continue;let x=I(i.start,n-.5,b,k);for(let y=I(o,s,b,k);y<x;y++)if(r.kind(i.site[y])==="kernel"){if(i.merged[y]||d.length>2*Li)return;d.push([Math.max(i.start[y],s),h(y),1]),d.push([Math.min(o[y],n),h(y),-1])}}let[f,m]=[h(e),[0,0,0]],[w,u]=[0,s];for(let[g,b,k]of d.sort((x,y)=>x[0]-y[0]))m.findIndex(x=>x>0)===f&&(w+=(g-u)/m[f]),m[b]+=k,u=g;return w}function Fi(r,t,e){let s=0;for(let n=0;n<r.start.length;n++)s+=Math.max(Math.min(r.end[n],e)-Math.max(r.start[n],t),0);return s}async function vt(r){let t=new Blob([r]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(o,a)=>a?.$?a.$==="float"?Bi(i,a):zi(i,a):a)}function Us(r){let t=atob(r),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function Bi(r,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=r[t+n*e+i];return new Float64Array(s.buffer)}function zi(r,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?r.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(i);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let d=0;d<s;d++)a[d]+=r[h+d]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let h=r[e+l]&1&&n;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var $t=class{selection={};detail="";listeners=new Set;#t;#e;#n=[];constructor(t,e){this.original=t,this.profile=new ct(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?Ds(e,...t):vs(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(a=>this.isPicked(a)),i=new Uint8Array(s.parent.length);s.parent.forEach((a,l)=>{i[l]=+(n[s.steps.place[s.step[l]]]||i[a]>0)});let o=ms(t.data,e.name);this.#e=Uint8Array.from(s.ofSite,(a,l)=>{let h=[void 0,t.text("name",l),t.text("op",l)].includes(e.name)||o.has(l);return+((!this.hasLine||i[a]>0)&&h)})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0,s=!1){return new Vt(this.profile,this.totals,t,e,s)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let o=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(o),e!==this.kernel&&this.kernel?.publish(this.selection),this.#s({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#n=t,this.profile=new ct(Ee(this.original,t)),this.#s({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#s({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#s({});try{this.original=await vt(await this.kernel.fetchAll()),this.profile=new ct(Ee(this.original,this.#n)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#s({data:this.detail==="done"})}}#s(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function ji(r){let t=`[data-nbprof="${r}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||Ki(s)}async function Ki(r){Object.assign(r,{nbprofStarted:!0});let[t,e]=r.children,{view:s="",link:n=""}=r.dataset,i=p("div");try{let o=new wt(()=>globalThis.nbprofLinks?.get(n)),a=new $t(await vt(Us(e.textContent??"")),o);r.append(i),_e(i,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])r.addEventListener(l,()=>a.linkChanged())}catch(o){i.remove(),r.append(Gs(o))}}var Wi={async render({model:r,el:t}){let e=t.appendChild(p("div"));t.classList.add("nbprof-widget");try{let s=new wt(()=>r),n=new $t(await vt(le(r.get("_data"))),s),i=()=>n.select(r.get("selection"),s);return _e(e,n,r.get("_shows")),i(),r.on("change:selection",i),()=>r.off("change:selection",i)}catch(s){e.replaceWith(Gs(s))}}};function Gs(r){return console.error(r),p("div",{role:"alert"},`nbprof could not draw its interactive report: ${r}`)}return Qs(Di);})();
