"use strict";var nbprof=(()=>{var Xt=Object.defineProperty;var os=Object.getOwnPropertyDescriptor;var rs=Object.getOwnPropertyNames;var as=Object.prototype.hasOwnProperty;var ls=(o,t)=>{for(var e in t)Xt(o,e,{get:t[e],enumerable:!0})},cs=(o,t,e,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of rs(t))!as.call(o,n)&&n!==e&&Xt(o,n,{get:()=>t[n],enumerable:!(s=os(t,n))||s.enumerable});return o};var hs=o=>cs(Xt({},"__esModule",{value:!0}),o);var zn={};ls(zn,{start:()=>Cn,widget:()=>Fn});function p(o,t={},...e){let s=document.createElement(o),n=Object.entries(typeof t=="string"?{class:t}:t);for(let[i,r]of n)typeof r=="function"?s.addEventListener(i.slice(2),r):r!==void 0&&r!==""&&s.setAttribute(i,String(r));return M(s,...e)}function M(o,...t){return o.replaceChildren(...t.filter(Boolean)),o}function L(o,t,e,s=""){let n=typeof o=="string"&&o.length===1;return p("button",{type:"button",class:s,...{title:t,"aria-label":n?t:void 0},onclick:e},o)}function P(o,t,e){let s=p("select",{"aria-label":o,onchange:e,onkeydown:pe});return M(s,...t.map(n=>p("option",{},n))),{select:s,element:p("label","",o,s)}}function bt(o,t){return p("input",{type:"search",...{placeholder:o,"aria-label":o,spellcheck:"false"},oninput:t,onkeydown:pe})}function pe(o){let t=o.key.length===1&&"acvxyz".includes(o.key.toLowerCase());o.key==="Escape"||o.key==="Enter"&&o.shiftKey||(t||!(o.ctrlKey||o.metaKey))&&o.stopPropagation()}function R(o){o.preventDefault(),o.stopPropagation()}function W(o){return o.ctrlKey||o.metaKey||o.altKey}function T(o){return o.split(/`([^`]+)`/).map((t,e)=>e%2?p("code","",t):t)}function xt(o){let t=!1;return()=>{t||(t=!0,requestAnimationFrame(()=>{t=!1,o()}))}}var ht=class{#t;#e=0;constructor(t){this.#t=t}get isLinked(){return this.#t()!==void 0}publish(t){clearTimeout(this.#e),this.#e=setTimeout(()=>{let e=this.#t();e?.set("selection",t),e?.save_changes()},80)}fetchAll(){let t=this.#t(),e=Math.random().toString(36).slice(2);return new Promise((s,n)=>{let i=({reply:r,error:a},[l]=[])=>{r===e&&(t.off("msg:custom",i),l?s(Gt(l)):n(new Error(a??"The kernel no longer has it.")))};t.on("msg:custom",i),t.send({request:e})})}};function Gt(o){return new Uint8Array(o.buffer,o.byteOffset,o.byteLength)}var j=20,Vt=40,_=class{#t=[];#e=[];#s=p("div",{class:"row head",role:"row"});#n=p("div",{class:"body",role:"rowgroup"});#r="";#i=-1;#o=0;#a;constructor(t,e="grid"){let s=()=>this.#c()!==this.#o&&this.#l(),i={class:"grid",role:e,tabindex:0,"aria-label":t,onscroll:s,onkeydown:r=>this.#d(r)};this.element=p("div",i,this.#s,this.#n),new ResizeObserver(()=>{this.#a!==void 0&&this.reveal(this.#a),s()}).observe(this.element)}show(t,e,s){[this.#t,this.#e,this.#r]=[t,e,s],this.#i=Math.min(this.#i,e.length-1),this.element.setAttribute("aria-rowcount",`${e.length+1}`);let n=[...this.#s.children].findIndex(i=>i.matches(":focus-within"));M(this.#s,...t.map(ds)),this.#s.children[n]?.querySelector("button")?.focus(),this.#l()}reveal(t,e=!0){let{element:s}=this,n=s.clientHeight-this.#s.offsetHeight;this.#a=n>0?void 0:t;let i=t*j;if(!(t<0||n<=0)&&(i<s.scrollTop||i+j>s.scrollTop+n)){let r=i<s.scrollTop?i:i+j-n;s.scrollTop=e?i-j*Math.floor(n/j/2):r,this.#l()}}#c(){let t=Math.min(this.element.scrollTop/j,this.#e.length);return Math.max(Math.floor(t/Vt)-1,0)*Vt}#l(){let t=this.#o=this.#c(),e=t+3*Vt+Math.ceil(this.element.clientHeight/j),s=this.#e.slice(t,e).map((n,i)=>this.#h(n,t+i));M(this.#n,...s.length?s:[p("div","nothing",this.#r)]),this.#n.style.paddingTop=`${t*j}px`,this.#n.style.height=this.#e.length?`${this.#e.length*j}px`:"",this.element.setAttribute("aria-activedescendant",`row-${this.#i}`)}#h(t,e){let s=t.cells().map((i,r)=>{let a={class:this.#t[r].style,role:"gridcell"};return p("div",a,...[i].flat())}),n=i=>{let r=i.target.matches(".twisty");!r&&i.detail===1&&String(getSelection())||(this.#i=e,(r||i.detail===2?t.toggle:t.choose)?.())};return p("div",{id:`row-${e}`,class:`row ${t.style??""} ${e===this.#i?"cursor":""}`,role:"row","aria-rowindex":e+2,"aria-selected":t.choose&&(t.marked??!1),"aria-level":t.depth===void 0?void 0:t.depth+1,"aria-expanded":t.open,onclick:n},...s)}#d(t){if(t.target!==this.element||W(t)||t.shiftKey)return;let[e,s]=[this.#i,this.#e],n=s[e],i=Math.floor(this.element.clientHeight/j)-2,r=()=>s.findLastIndex((l,c)=>c<e&&l.depth===(n?.depth??0)-1),a={ArrowDown:()=>this.#p(e+1),ArrowUp:()=>this.#p(e-1),PageDown:()=>this.#p(e+i),PageUp:()=>this.#p(e-i),Home:()=>this.#p(0),End:()=>this.#p(s.length),ArrowRight:()=>n?.open===!1?n.toggle?.():n?.open&&this.#p(e+1),ArrowLeft:()=>n?.open?n.toggle?.():n?.depth&&this.#p(r()),Enter:()=>n?.choose?.()," ":()=>n?.choose?.()};t.key in a&&(R(t),a[t.key]())}#p(t){this.#i=Math.min(Math.max(t,0),this.#e.length-1),this.#l(),this.reveal(this.#i,!1)}};function ds({title:o,style:t,meaning:e,sort:s,sorted:n}){return p("div",{class:t,role:"columnheader",title:e,"aria-sort":n},s?p("button",{type:"button",onclick:s},o):o)}var fe=[["s",1e9],["ms",1e6],["\xB5s",1e3],["ns",1]];function A(o,t=0){let[e,s]=o.toFixed(t).split(".");return e.replace(/\B(?=(\d{3})+$)/g,",")+(s?`.${s}`:"")}function O(o){if(Number.isNaN(o))return"unknown";for(let[t,e]of fe.slice(0,-1)){let s=o/e;if(s>=.9995)return`${A(s,s>=99.95?0:s>=9.995?1:2)} ${t}`}return o>=.5?`${A(o)} ns`:"0"}function U(o,t,e=o){if(!o)return"0";let[s,n]=fe.find(([,r])=>e>=r)??["ns",1],i=Math.ceil(Math.log10(n/Math.max(t,1))-1e-9);return`${A(o/n,Math.max(i,0))} ${s}`}function N(o){for(let[t,e]of Object.entries({TB:1e12,GB:1e9,MB:1e6,kB:1e3})){let s=o/e;if(s>=.9995)return`${A(s,s>=9.95?0:1)} ${t}`}return`${A(o)} B`}function I(o,t){let e=t?o/t:0;return e>0&&e<.005?"<1%":`${Math.round(100*e)}%`}function J(o,t){return`${A(o)} ${t}${o===1?"":"s"}`}function Yt(o){return Number.isInteger(o)&&Math.abs(o)<1e15?A(o):String(Number(o.toPrecision(4)))}function F(o,t,e,s=O){let n=Object.entries(t).filter(([,i])=>i>e/1e3).map(([i,r])=>{let a=`width:${100*r/e}%;background:${o[i]}`;return p("i",{style:a,title:`${i}: ${s(r)}`})});return p("span","meter",...n)}function st(o){return p("i",{class:"swatch",style:`background:${o}`})}var ps=.1,fs=200,us=30,kt=class{#t;#e;#s=new _("Branches","treegrid");#n=new Map;element=this.#s.element;constructor(t,e){this.#t=t,this.#e=e,this.controls=e.controls}update(t){let e=this.#e,{measure:s}=e,n=e.root(),i=t.pick&&t.origin!==this?e.findMarked(n):void 0;for(let f=i?.parent;f;f=f.parent)this.#n.set(f.key,!0);let r=n.total[s],a=[],l=[...e.children(n)].reverse(),c=-1;for(let f;f=l.pop();){let d=e.children(f),u=!e.isBottomUp&&f.total[s]>ps*r&&a.length<fs,m=this.#n.get(f.key)??u;if(f===i&&(c=a.length),a.push(this.#i(f,r,d.length?m:void 0)),m)for(let g=d.length;g--;)l.push(d[g])}let h=this.#t.totals.isRange?"in this range":"here";this.#s.show(this.#r(),a,`There are no such events ${h}.`),i&&this.#s.reveal(c)}#r(){let{isBottomUp:t,countsOnly:e,counted:s,measure:n}=this.#e,i={title:"total",meaning:`The ${n} with all that was called or launched. ~ is estimated.`},r={title:"self",meaning:`The ${n} without the lines that were called`};return[{...t?r:i,style:"number strong"},{title:"",style:"share"},{title:"",style:"bar optional"},{...t?i:r,style:"number"},{title:s,style:e?"absent":"number short"},{title:"",style:"code"}]}#i(t,e,s){let[n,i]=[this.#t,this.#e],{key:r,depth:a,kind:l,name:c,library:h,place:f,total:d}=t;return{cells:()=>{let{measure:w,isBottomUp:k,counted:x}=i,{self:y,total:v}=i.amounts(t),$=w==="calls"||w==="count",C=w==="device"?"device":$?"dispatch":d.mainCause,at=w==="cost"?d.parts:{[C]:d[w]},G=`margin-left:${Math.min(a,us)*10}px`;return[d.text(w),d[w]>=e/200&&e>0&&I(d[w],e),F(n.profile.data.tones,at,e,$?A:O),(k?v:y)?.text(w),(n.profile.data.isForeign?y:d).text(l?"count":x),[p("span",{class:s===void 0?"leaf":"twisty",style:G}),(l||h)&&p("span","tag",l||h),f&&!h&&p("span","muted",`${f.label} `),(c!=="<module>"||!f?.code)&&p(f&&!h?"b":"span","",`${c} `),f&&p("span",h?"muted":"",h?f.label:f.code)]]},depth:a,open:s,toggle:()=>{this.#n.set(r,!s),this.update({})},choose:()=>n.toggle(i.picked(t),this),style:h?"library":"",marked:i.isMarked(t)}}};var nt=class{constructor(t){this.data=t,this.sites=t.sites,this.siteCount=t.sites.kind.length,this.bars=t.timeline.bars,this.ends=new Float64Array(this.bars.start.length);for(let s=0;s<this.ends.length;s++)this.ends[s]=this.bars.start[s]+this.bars.length[s];let e=0;this.rows=t.timeline.bands.flatMap(s=>s.sizes.map((n,i)=>({band:s,depth:i,from:e,to:e+=n}))),this.cachedPaths=new Map}kind(t){return this.data.kinds[this.sites.kind[t]]}unknown({host:t}){return(this.data.timeline.hosts[t]??this.data.timeline).unknown}role(t){return this.data.roles[this.bars.role[t]]}text(t,e){return this.data.strings[this.sites[t][e]]}place(t){return this.data.places[this.sites.place[t]]}paths(t){let e=this.cachedPaths.get(t);return e||(e=Array.from(t.ofSite,s=>{let n=[];for(;s>=0;s=t.parent[s])n.push(t.step[s]);return n.reverse()}),this.cachedPaths.set(t,e)),e}sitesWhere(t){return Array.from({length:this.siteCount},(e,s)=>s).filter(t)}};function z(o,t){let e=new Map;for(let s of o){let n=t(s);e.get(n)?.push(s)||e.set(n,[s])}return e}var ms="Also show the frames that only pass a call on",yt=class{onChange=()=>{};#t;#e=()=>{this.#i.hidden=!this.#n.checked,this.onChange()};#s=P("from",["top down","bottom up"],this.#e);#n=p("input",{type:"checkbox",onchange:this.#e});#r=p("input",{type:"checkbox",onchange:this.#e});#i=p("label",{hidden:!0,title:ms},this.#r,"wrappers");#o;#a;#c;constructor(t,e){let{profile:s}=this.#t=t,{kinds:n,strings:i,trees:r}=s.data,a=n.filter((h,f)=>s.sites.kind.includes(f)),l=r.unfolded.steps.library.some(h=>i[h]!=="");this.countsOnly=e,this.#a=P("kind",["all",...a],this.#e);let c=["cost",...s.data.isForeign?[]:["host"],"device","count"];this.#c=P("by",c,this.#e),this.controls=[this.#s.element,...e?[]:[this.#a.element,this.#c.element],...l?[p("label","",this.#n,"library frames"),this.#i]:[]]}get isBottomUp(){return this.#s.select.value==="bottom up"}get counted(){let t=!this.countsOnly&&!this.#t.profile.data.isForeign;return this.#a.select.value==="all"&&t?"calls":"count"}get measure(){let t=this.countsOnly?"count":this.#c.select.value,e=this.#a.select.value==="kernel"&&this.#t.totals.isRange,s=["span","callback"].includes(this.#a.select.value);return t==="cost"&&(e||s)&&!this.#t.profile.data.isForeign?e?"device":"host":t==="count"?this.counted:t}get#l(){let{folded:t,unfolded:e}=this.#t.profile.data.trees;return this.#n.checked?this.#r.checked?e:(this.#o?.steps!==e.steps&&(this.#o={...e,parent:e.caller}),this.#o):t}root(){let t=this.#t,{profile:e}=t,{host:s,device:n,count:i,waited:r,uncounted:a}=t.totals.amounts,l=this.#a.select.value,c=u=>l==="all"?!(e.sites.nested[u]&&this.measure==="host"):l===e.kind(u),h=e.sitesWhere(u=>c(u)&&(s[u]||n[u]||i[u]||r[u]||a[u])),f=`${this.isBottomUp}`;return{...{name:"all",library:"",kind:"",place:void 0,parent:void 0},key:f,depth:-1,step:-1,sites:h,total:t.sum(h)}}children(t){if(t.children)return t.children;let e=this.#t,{strings:s,places:n,kinds:i}=e.profile.data,{steps:r}=this.#l,a=e.profile.paths(this.#l),l=t.depth+1,c=this.isBottomUp?-1-l:l,h=[];for(let[d,u]of z(t.sites,m=>a[m].at(c))){if(d===void 0)continue;let[m,g]=[s[r.name[d]],s[r.library[d]]],[b,w]=[i[r.kind[d]]??"",n[r.place[d]]],k=`${t.key}/${m} ${b} ${w?.file}:${w?.line}`,x=e.sum(u);h.push({key:k,parent:t,depth:l,step:d,name:m,library:g,kind:b,place:w,sites:u,total:x})}let{measure:f}=this;return h.sort((d,u)=>u.total[f]-d.total[f]||u.total.count-d.total.count),t.children=h}amounts(t){let e=this.#t,{steps:s}=this.#l,n=e.profile.paths(this.#l);if(this.isBottomUp){let a=c=>n[c].includes(t.step),l=t.depth?void 0:t.parent?.sites;return{self:t.total,total:l&&e.sum(l.filter(a))}}let i=a=>e.profile.data.isForeign||s.kind[a]<0&&(t.library!==""||!s.library[a]),r=t.sites.filter(a=>!n[a].slice(t.depth+1).some(i));return{self:e.sum(r),total:t.total}}isMarked({kind:t,name:e,place:s,sites:n}){let{selection:i,matches:r}=this.#t;return i.name===void 0?this.#t.isPicked(s):t!==""&&e===i.name&&n.some(a=>r?.[a])}findMarked(t){let{matches:e}=this.#t,s=e?[t]:[];for(let n;n=s.pop();){if(this.isMarked(n))return n;let i=this.children(n).filter(({sites:r})=>r.some(a=>e?.[a]));s.push(...i.slice(0,100).reverse())}}picked({kind:t,name:e,place:s,sites:n}){let{profile:i}=this.#t,r=new Set(n.map(l=>i.place(l))),a=r.size===1?[...r][0]:void 0;return t?{name:e,place:a}:{place:s??a}}};var vt=class{#t;#e;controls=[];constructor(t){this.#t=t,this.#e=t.profile.data.deviceTables.map(({title:e})=>new _(e)),this.note=p("div","hint","These tables are of the whole profile, not of the range."),this.element=p("div","devices",...this.#e.map(e=>e.element),this.note)}update(){let t=this.#t;this.note.hidden=!t.range,t.profile.data.deviceTables.forEach(({meanings:e,rows:s,places:n},i)=>{let r=Object.entries(e).map(([l,c],h,f)=>({title:l,meaning:c,style:h===f.length-1?"code":h?"number":"number strong"})),a=s.map((l,c)=>{let h=n[c];if(!h)return{cells:()=>l};let f=()=>t.toggle({place:h},this);return{cells:()=>l,marked:t.isPicked(h),choose:f}});this.#e[i].show(r,a,"")})}};function ue(o){let{tones:t}=o.profile.data,{peaks:e,rows:s,remarks:n}=o.profile.data.efficiency,i=n.map(l=>p("div","hint muted",...T(l)));if(!s.length)return p("section","",...i);let r=(l,c)=>p("tr","",...c.map(h=>p(l,"",h))),a=s.map(({device:l,compute:c,memory:h,share:f,verdict:d,place:u})=>{let m=F(t,{device:Math.min(f,1)},1,()=>I(f,1)),g=L(u.label,u.file,()=>o.toggle({place:u}),"link"),b=p("code",{title:u.code},u.code),w=r("td",[l,c,h,f<0?"":m,d,g,b]);return o.listeners.add(()=>w.classList.toggle("marked",o.isPicked(u))),w});return p("section",{class:"efficiency","aria-label":"Roofline"},p("div","",p("b","","Roofline "),p("span","muted",e)),p("table","",r("th",["device","compute","memory","","bound","line",""]),...a),...i)}var Mt=class{ink="#000";font="sans-serif";listeners=new Set;#t;constructor(t){this.#t=t;let e=()=>this.#e();t.append(p("span",{class:"sentinel",ontransitionend:e,ontransitioncancel:e})),new IntersectionObserver(e).observe(t),e()}#e(){let t=this.#t;if(!t.isConnected)return;let{color:e,fontFamily:s}=getComputedStyle(t),n=me(dt(e))>.5;this.ink=e,this.font=s,t.classList.toggle("dark",n),t.style.setProperty("--paper",gs(t)??(n?"#111":"#fff"));for(let i of this.listeners)i()}};function gs(o){let t=o.getRootNode().host;for(;t;t=t.parentElement){let e=getComputedStyle(t).backgroundColor;if(e.startsWith("rgb("))return e}}function dt(o){return o[0]==="#"?[1,3,5].map(t=>parseInt(o.slice(t,t+2),16)):(o.match(/[\d.]+/g)??[]).slice(0,3).map(Number)}function me([o,t,e]){return(.299*o+.587*t+.114*e)/255}function $t(o){return me(o)>.5?"#111":"#fff"}var St=20,ws=.001,bs=4e3,Et=class{#t;#e;#s;#n=p("div","boxes");#r=new Map;#i="";#o="";constructor(t,e,s){this.#t=t,this.#e=e,this.#s=s,this.controls=e.controls;let n=a=>this.#l(a),i={role:"group","aria-label":"Flame graph",tabindex:0},r=()=>s.hide();this.element=p("div",{class:"flame",...i,onkeydown:n,onpointerleave:r},this.#n)}update(){let t=this.#e,{measure:e}=t,s=t.root();this.#r.clear();let n=s;for(let c=s;c;)this.#a(n=c,0,1,s),c=t.children(n).find(({key:h,total:f})=>f[e]&&`${this.#i}/`.startsWith(`${h}/`));let i=[{parent:n,left:0}];for(let{parent:c,left:h}of i)for(let f of t.children(c)){let d=f.total[e]/n.total[e];if(!(d>=ws)||this.#r.size>=bs)break;this.#a(f,h,d,s),i.push({parent:f,left:h}),h+=d}let r=!s.total[e],a=p("div","nothing",`Nothing here has any ${e} to draw.`);M(this.#n,...r?[a]:this.#r.values());let l=Math.max(...[...this.#r.keys()].map(({depth:c})=>c));this.#n.style.height=r?"":`${(l+2)*St}px`}#a(t,e,s,n){let{measure:i,countsOnly:r}=this.#e,{matches:a,profile:l}=this.#t,{name:c,kind:h,library:f,place:d,total:u,sites:m}=t,g=r?"dispatch":u.cost?u.mainCause:"device",b=l.data.tones[f||!t.parent?"step":g],w=a&&!m.some($=>a[$]),k=h==="compile"?`compile ${c}`:c,x=!d||f?k:`${d.label} ${d.code||c}`,y=`${u.text(i)} \xB7 ${I(u[i],n.total[i])}`,v=p("div",{class:`box ${w?"dim":""} ${t.key===this.#o?"cursor":""}`,role:"button","aria-pressed":this.#e.isMarked(t),style:`left:${100*e}%;width:${100*s}%;top:${(t.depth+1)*St}px;background:${b};color:${$t(dt(b))}`,onclick:$=>this.#c(t,$.detail===2),onpointermove:$=>this.#s.show($,p("b","",`${h||f} ${c}`),d&&p("code","",`${d.label} ${d.code}`),`${i} ${y}`,p("span","muted","Double-click to zoom"))},s>.015&&p("span","",`${f&&`${f}: `}${x}  ${u.text(i)}`));this.#r.set(t,v)}#c(t,e){this.#o=t.key,(e||this.#i.startsWith(`${t.key}/`))&&(this.#i=t.key),this.#t.pick(t.parent?this.#e.picked(t):{},this),this.#s.hide(),this.update()}#l(t){if(W(t)||t.shiftKey)return;let e=[...this.#r.keys()],s=e.find(({key:h})=>h===this.#o)??e[0],n=e.filter(({depth:h})=>h===s.depth),i={ArrowUp:s.parent,ArrowDown:e.find(({parent:h})=>h===s),ArrowLeft:n[n.indexOf(s)-1],ArrowRight:n[n.indexOf(s)+1],Enter:s};if(!(t.key in i))return;R(t);let r=i[t.key]??s;this.#c(r,t.key==="Enter");let[a,{scrollTop:l,clientHeight:c}]=[(r.depth+1)*St,this.element];this.element.scrollTop=Math.min(Math.max(l,a+St-c),a)}};function qt(o){let t=p("span","chips"),e=(s,n)=>{let i=()=>o.select({...o.selection,...n});return L(p("span","",s),"Clear this (Esc)",i,"chip")};return o.listeners.add(s=>{if(!s.range&&!s.pick)return;let{range:n,hasLine:i,selection:r}=o,[a,l]=n??[0,0],c=[r.file?.split(/[\\/]/).at(-1)??"line",r.line],h=`${O(l-a)} from ${U(a,(l-a)/100)}`;M(t,n&&e(h,{start_ns:void 0,end_ns:void 0}),i&&e(c.filter(Boolean).join(":"),{file:void 0,line:void 0}),r.name!==void 0&&e(r.name,{name:void 0}))}),t}function ge(o,t){let e=p("div",{class:"left-out",role:"status"}),s="",n=()=>{let r=`${o.detail} ${o.kernel?.isLinked}`;r!==s&&M(e,...xs(o)),s=r};o.listeners.add(n),n();let i=t?o.profile.data.notes:[];return p("footer","",...i.map(r=>p("div","",...T(r))),e)}function xs(o){let{leftOut:t}=o.profile.data;if(!t.length)return[];let e=`This shows less than was recorded: ${t.join("; ")}. `;return o.detail==="waiting"&&o.kernel?.isLinked?[e,"The rest will come when the kernel is free."]:o.detail==="done"||!o.kernel?[e]:!o.detail&&o.kernel.isLinked?[e,L("Load the rest","Zooming in does this too",()=>{o.askForDetail()},"link")]:[e,...T('For all of it, run the cell again or use `p.save("report.html")`.')]}function be({wall:o,counts:t}){return p("header","",p("b","wall",O(o)),p("span","muted",t.join(" \xB7 ")))}function xe({wall:o,causes:t,tones:e}){if(!o||!t.length)return"";let s=Object.fromEntries(t.map(({name:i,time:r})=>[i,r])),n=t.map(({name:i,time:r,meaning:a})=>p("span",{title:a,class:r?"":"muted"},st(e[i]),`${i} ${O(r)} `,r>0&&p("span","muted",I(r,o))));return p("section","split",F(e,s,o),p("div","legend",...n))}function ke(o){let{findings:t,otherFindings:e,verdict:s}=o.profile.data;return p("section",{class:"findings","aria-label":"Findings"},...t.map((n,i)=>ks(o,n,i+1)),e&&p("p","muted",...T(e)),s&&p("p",`verdict ${s.isHealthy?"healthy":""}`,p("b","",`${s.title} `),...T(s.text)))}function ks(o,{title:t,cause:e,fix:s,worth:n,isWaste:i,places:[r,...a]},l){let c=p("details",{class:`finding ${i?"waste":""}`,open:l===1||void 0}),h=f=>{if(f.target.matches(".link"))return;let d=c.open&&o.isPicked(r);c.open&&!d&&f.preventDefault(),o.pick(d?{}:{place:r})};return o.listeners.add(()=>c.classList.toggle("marked",o.isPicked(r))),M(c,p("summary",{onclick:h},p("span","title",`${l}. `,...T(t)),p("span","worth",n),we(o,r)),p("div","explanation",r.code&&p("div","",p("code","",r.code)),e&&p("div","",...T(e)),s&&p("div","",p("b","","Fix: "),...T(s)),a.length>0&&p("div","muted","See also",...a.map(f=>we(o,f)))))}function we(o,t){return L(t.label,t.code||t.file,()=>o.toggle({place:t}),"link")}var ye=`.buffers .needs {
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
`;var vs=1.14,ve=20,Ot=class{at=0;#t;#e=1;#s=Zt("path",{class:"picked"});#n=p("div","position");#r=p("div","phases");#i;#o;constructor(t,e,s){this.#o=s,this.#i=p("div",{class:"area",role:"slider",tabindex:0,"aria-label":"Position in the schedule","aria-valuemin":1,onclick:n=>this.move(this.#l(n)),onpointermove:n=>t.show(n,...e(this.#l(n))),onpointerleave:()=>t.hide(),onkeydown:n=>this.#h(n)}),this.element=p("div","schedule",this.#i,this.#r)}draw(t,e,s,n){this.#t=t;let i=t.positions.length,r=Array.from(t.positions,()=>0),a=t.levels.map(f=>r=r.map((d,u)=>d+f[u]));this.#e=vs*Math.max(e,r[t.peak],1);let l=a.map((f,d)=>Zt("path",{d:this.#c(f),fill:s[d].colour})),c={viewBox:`0 0 ${i} 100`,preserveAspectRatio:"none"},h=`bottom:${100*e/this.#e}%`;M(this.#i,M(Zt("svg",c),...l.reverse(),this.#s),p("div",{class:"total",style:h},N(e)),this.#n),this.#i.ariaValueMax=`${t.count}`,M(this.#r,...Ms(t,n).map(({name:f,length:d})=>p("span",{style:`width:${100*d/i}%`,title:f},f))),this.#a(t.peak)}mark(t){this.#s.setAttribute("d",t?this.#c(t):""),this.#i.classList.toggle("has-pick",t!==void 0)}move(t){this.#a(t),this.#o()}#a(t){if(!this.#t)return;let{positions:e,count:s}=this.#t;this.at=Math.min(Math.max(t,0),e.length-1),this.#n.style.left=`${100*(this.at+.5)/e.length}%`,this.#i.ariaValueNow=`${e[this.at]+1}`,this.#i.ariaValueText=`op ${A(e[this.at]+1)} of ${A(s)}`}#c(t){return`M0 100${t.map((s,n)=>`V${(100*(1-s/this.#e)).toFixed(2)}H${n+1}`).join("")}V100Z`}#l({clientX:t}){let{left:e,width:s}=this.#i.getBoundingClientRect(),n=this.#t?.positions.length??1;return Math.min(Math.max(Math.floor((t-e)/s*n),0),n-1)}#h(t){let s={...{ArrowLeft:-1,ArrowRight:1,PageUp:-ve,PageDown:ve},Home:-1/0,End:1/0}[t.key];s===void 0||W(t)||(R(t),this.move(this.at+s))}};function Ms({phase:o},t){let e=Array.from(o,i=>t[i].replace("recomputed","backward")),s=Math.ceil(e.length/16),n=[];return e.forEach((i,r)=>{let a=e.slice(Math.max(r-s,0),r+s+1).filter(Boolean),c=2*a.filter(f=>f==="backward").length>a.length?"backward":n.length>1?"":"forward",h=n.at(-1);h?.name===c?h.length++:n.push({name:c,length:1})}),n.length>1?n:[]}function Zt(o,t){let e=document.createElementNS("http://www.w3.org/2000/svg",o);for(let[s,n]of Object.entries(t))e.setAttribute(s,n);return e}var[$s,Me,Ss]=[0,1,4],Es=4,Os=[{title:"bytes",style:"number"},{title:"",style:"share",meaning:"Of the program's peak"},{title:"",style:"bar optional"},{title:"kept",style:"number optional",meaning:"Kept for the backward pass"},{title:"what",style:"code"},{title:"layer",style:"code minor optional"},{title:"line",style:"place",meaning:"~ is inferred, since XLA left no line"}],At=class{#t=P("program",[],()=>this.update({}));#e=P("group by",["line","layer","nothing"],()=>this.#u());#s=L("Peak","Go back to the peak",()=>this.#h.move(this.#p?.peak??0));#n=p("div","needs");#r=p("div","legend");#i=p("div");#o=new _("Buffers","treegrid");#a=new Set;#c;#l;#h;constructor(t,e){this.#l=t,this.#h=new Ot(e,n=>this.#E(n),()=>this.#u()),this.controls=[this.#t.element,this.#e.element,this.#s];let s=[this.#n,this.#h.element,this.#r,this.#o.element];this.element=p("div","buffers",...s,this.#i)}get#d(){return this.#l.profile.data}get#p(){return this.#c?.plan??void 0}get#f(){return this.#d.buffers?.bands??[]}update({pick:t,origin:e}){let s=this.#d.buffers?.programs??[],{select:n,element:i}=this.#t;if(n.length!==s.length){let l=s.map(c=>p("option",{},`${c.name} (${N(c.total)})`));M(n,...l)}i.hidden=s.length<2;let r=t&&e!==this;if(r&&!this.#m(s[n.selectedIndex].plan).length){let l=s.findIndex(({plan:c})=>this.#m(c).length);l>=0&&(n.selectedIndex=l)}s[n.selectedIndex]!==this.#c&&this.#v(s[n.selectedIndex]),this.#M(r);let a=this.#u();r&&this.#o.reveal(a.findIndex(l=>l.marked)),this.#l.askForDetail()}#v(t){let{plan:e,total:s,headline:n,remarks:i}=this.#c=t;M(this.#n,n),M(this.#i,...i.map(r=>p("div","hint",...T(r)))),this.#h.element.hidden=this.#r.hidden=this.#o.element.hidden=!e,e&&this.#h.draw(e,s,this.#f,this.#d.strings)}#M(t){let e=this.#p,s=this.#m(e);if(!e||!s.length)return this.#h.mark(void 0);let n=Array.from(e.positions,(i,r)=>it(e,Jt(e,r,s)));this.#h.mark(n),t&&!n[this.#h.at]&&this.#h.move(n.indexOf(Math.max(...n)))}#m(t){if(!t||!this.#l.hasLine)return[];let{places:e}=this.#d;return[...t.place.keys()].filter(s=>this.#l.isPicked(e[t.place[s]]))}#u(){let[t,{at:e}]=[this.#p,this.#h];if(!t)return[];this.#s.disabled=e===t.peak;let s=this.#f.map(({name:a},l)=>t.levels[l].some(Boolean)&&p("span","",this.#y(l),`${a} ${N(t.levels[l][e])}`));M(this.#r,p("b","",this.#x(t,e)),...s);let n=Jt(t,e),i=this.#e.select.value==="nothing"?n.map(a=>this.#g(t,a,0)):this.#$(t,n).flatMap(a=>this.#S(t,a)),r=$e(t,e)-it(t,n);if(r>=1){let a=()=>[...this.#b(r),"","","smaller buffers","",""];i.push({cells:a,style:"muted"})}return this.#o.show(Os,i,"Nothing is held here."),i}#$(t,e){let{places:s,strings:n}=this.#d,i=this.#e.select.value==="line",r=new Map;for(let a of e){let[l,c]=[s[t.place[a]],n[t.scope[a]]],h={key:`layer ${c}`,name:c||"(in no layer)"};t.band[a]===$s?h={key:"arguments",name:"arguments"}:i&&(h={key:`line ${l?.file}:${l?.line}`,place:l}),r.has(h.key)||r.set(h.key,{...h,buffers:[]}),r.get(h.key)?.buffers.push(a)}return[...r.values()].sort((a,l)=>it(t,l.buffers)-it(t,a.buffers))}#S(t,{key:e,name:s,place:n,buffers:i}){let r=this.#a.has(e),a=()=>{this.#a.delete(e)||this.#a.add(e),this.#u()},l=d=>this.#l.isPicked(this.#d.places[t.place[d]]),c=()=>{let d=s??(n?.code||"(no source)"),u=p("span","muted",`  ${J(i.length,"buffer")}`),m=i.map(g=>this.#d.strings[t.scope[g]]);return[...this.#w(t,i),[p("span","twisty"),p("span",{title:d},d),u],s?"":As(m),n?.label]},h=n?()=>this.#l.toggle({place:n},this):a,f=r?i.map(d=>this.#g(t,d,1)):[];return[{cells:c,depth:0,open:r,toggle:a,choose:h,marked:i.some(l)},...f]}#g(t,e,s){let{places:n,strings:i}=this.#d,r=n[t.place[e]];return{cells:()=>{let[c,h]=[i[t.madeIn[e]],i[t.scope[e]]],f=t.band[e]===Ss?"not written yet":c!=="forward"&&c,d=s?[p("span","leaf"),p("span","leaf")]:[];return[...this.#w(t,[e]),[...d,`${this.#k(t,e)} `,f&&p("span","tag",f)],p("span",{title:h},h),r&&p("span",{title:r.code},`${t.inferred[e]?"~":""}${r.label}`)]},depth:s,choose:r&&(()=>this.#l.toggle({place:r},this)),marked:this.#l.isPicked(r)}}#w(t,e){let s=a=>e.filter(l=>t.band[l]===a),n=this.#f.map((a,l)=>it(t,s(l))),i=this.#f.map(({colour:a},l)=>{let c=`width:${100*n[l]/(this.#c?.total||1)}%;background:${a}`;return n[l]>0&&p("i",{style:c})});return[...e.some(a=>!Number.isNaN(t.bytes[a]))?this.#b(it(t,e)):["unknown",""],p("div","meter",...i),n[Me]?N(n[Me]):""]}#b(t){return[N(t),I(t,this.#c?.total??0)]}#E(t){let e=this.#p;if(!e)return[];let s=Jt(e,t).slice(0,Es);return[p("b","",this.#x(e,t)),...s.map(n=>{let i=p("span","muted",this.#d.places[e.place[n]]?.label),r=`${N(e.bytes[n])} ${this.#k(e,n)} `;return p("span","",this.#y(e.band[n]),r,i)})]}#x(t,e){let s=`op ${A(t.positions[e]+1)} of ${A(t.count)}`;return`${N($e(t,e))} at ${e===t.peak?`the peak, ${s}`:s}`}#k(t,e){return`${this.#d.strings[t.shape[e]]} ${this.#d.strings[t.op[e]]}`}#y(t){return st(this.#f[t].colour)}};function Jt(o,t,e=[...o.first.keys()]){let s=o.positions[t];return e.filter(n=>o.first[n]<=s&&s<=o.last[n]).sort((n,i)=>(o.bytes[i]||0)-(o.bytes[n]||0))}function $e(o,t){return o.levels.reduce((e,s)=>e+s[t],0)}function it(o,t){return t.reduce((e,s)=>e+(o.bytes[s]||0),0)}function As(o){let[t,...e]=new Set(o.filter(Boolean));return e.length?`${t} and ${A(e.length)} more`:t}var Se="";var Tt=class{controls=[];element=p("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ee="";var Oe="";var Rt=class{controls=[];element=p("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Ae=`.loops .row > .share {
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
`;var Ps=.1,_s=20,Is={time:"number strong",share:"share","a pass":"number optional"},Lt=class{#t;#e=new _("Loops","treegrid");#s=p("div","hint");#n=new Map;controls=[];element=p("div","loops",this.#e.element,this.#s);constructor(t){this.#t=t}update(t){let e=this.#t,{loops:s}=e.profile.data;if(!s)return;s.isCut&&this.element.isConnected&&e.askForDetail();let n=this.#r(s.rows),r=t.pick&&t.origin!==this?n.find(({row:m})=>this.#o(m)):void 0;for(let m=r?.parent;m;m=m.parent)this.#n.set(m.key,!0);let a=[],l=n.filter(({parent:m})=>!m).reverse();for(let m;m=l.pop();)a.push(m),this.#i(m,n[0])&&l.push(...[...m.children].reverse());let c=Object.entries(s.meanings).map(([m,g])=>({title:m,meaning:g,style:Is[m]??`number ${m}`})),h=c.findIndex(({title:m})=>m==="share")+1;c.splice(h,0,{title:"",style:"bar optional"});let f=a.map(m=>this.#a(m,this.#i(m,n[0]),h));this.#e.show([...c,{title:"",style:"code"}],f,"There are no loops."),r&&this.#e.reveal(a.indexOf(r));let d=e.range?["Loops are summed over the whole profile, not the range."]:[],u=[...s.remarks,...d];M(this.#s,...u.map(m=>p("div","",...T(m))))}#r(t){let{strings:e,places:s}=this.#t.profile.data,n=[];return t.map(i=>{let r=n[i.depth-1],a=[r?.key,s[i.place]?.label,e[i.detail]].join(),l=r?r.weight*i.share:1,c={row:i,key:a,weight:l,parent:r,children:[]};return r?.children.push(c),n[i.depth]=c})}#i(t,e){let{row:s,parent:n,weight:i,key:r}=t,a=(n?i:s.share)>Ps||t===e;return this.#n.get(r)??(s.what==="loop"&&a)}#o(t){let e=this.#t,{strings:s,places:n}=e.profile.data,{name:i}=e.selection;return i!==void 0?t.kernel>0&&s[t.kernel]===i:t.what!=="op"&&e.isPicked(n[t.place])}#a({row:t,key:e,children:s},n,i){let r=this.#t,{strings:a,places:l,tones:c}=r.profile.data,h=l[t.place],f=s.length?n:void 0,d=t.what==="op"&&a[t.kernel]||void 0,u=()=>{let g=T(a[t.text]),b=t.tags.map(v=>p("span","tag",v)),w=h&&p("span","muted",`${h.label} `),k={loop:()=>[p("b","",...g," "),...b,w,h?.code],line:()=>h?[w,h.code]:[p("span","muted","no line")],op:()=>[...g," ",...b,p("span","muted",a[t.detail])],rest:()=>[p("span","muted",...g)]}[t.what](),x=`margin-left:${Math.min(t.depth,_s)*12}px`,y=[a[t.text],a[t.detail]].filter(Boolean).join(`
`);return[...t.cells.slice(0,i),F(c,{device:Math.min(t.share,1)},1,v=>I(v,1)),...t.cells.slice(i),[p("span",{class:f===void 0?"leaf":"twisty",style:x}),p("span",{title:y},...k)]]},m=()=>{this.#n.set(e,!n),this.update({})};return{cells:u,style:`is-${t.what}`,depth:t.depth,open:f,toggle:f===void 0?void 0:m,marked:this.#o(t),choose:h||d?()=>r.toggle({place:h,name:d},this):void 0}}};var Te="";var Nt=class{controls=[];element=p("div");constructor(t,e){this.store=t,this.tooltip=e}update(){}};var Re=[Ee,Ae,Oe,ye,Se,Te],Le=[{name:"Loops",document:"loops",View:Lt},{name:"Layers",document:"layers",View:Rt},{name:"Buffers",document:"buffers",View:At},{name:"Compiles",document:"compiles",View:Tt},{name:"Threads",document:"threads",View:Nt}];function Ne(o,t){return o.profile.data.panels.map(({title:e,headline:s,chart:n,meanings:i,rows:r,remarks:a})=>{let l=[...Object.entries(i),["line",""],["",""]],c=p("tr","",...l.map(([h,f])=>p("th",{title:f},h)));return p("section",{class:"panel","aria-label":e},p("div","",p("b","",`${e} `),p("span","muted",s)),n.length>0&&p("div","chart",...n.map(h=>Bs(o,t,h))),r.length>0&&p("table","",c,...r.map(h=>Fs(o,h))),...a.map(h=>p("div","hint",...T(h))))})}function Bs(o,t,{height:e,tone:s,label:n,start_ns:i,end_ns:r}){let a=()=>o.range?.[0]===i&&o.range[1]===r,l=`height:${100*e}%;background:${o.profile.data.tones[s]}`,c=p("span",{role:"img","aria-label":n,onclick:()=>o.selectRange(a()?void 0:[i,r]),onpointermove:h=>t.show(h,n),onpointerleave:()=>t.hide()},p("i",{style:l}));return o.listeners.add(()=>c.classList.toggle("marked",a())),c}function Fs(o,{numbers:t,text:e,place:s}){let n=s?.line?L(s.label,s.file,()=>o.toggle({place:s}),"link"):s&&p("span","link muted",s.label),i=p("tr",s?"":"muted",...t.map(r=>p("td","",r)),p("td","",...T(e)),p("td","",n),p("td","",p("code",{title:s?.code},s?.code)));return o.listeners.add(()=>i.classList.toggle("marked",o.isPicked(s??void 0))),i}var zs=15,Ks=.01,Pt=class{#t;#e=new _("Source");#s=P("show",["all lines","costly lines","lines by cost"],()=>this.update({data:!0}));#n=!0;element=this.#e.element;controls=[this.#s.element];constructor(t){this.#t=t}update(t){let e=this.#t,{isRange:s}=e.totals,n=this.#i(),i=n.flatMap(({lines:w})=>w),r=({own:w})=>Math.max(w.cost,s?w.device:0),a=i.filter(({total:w})=>!w.isEmpty);a.sort((w,k)=>r(k)-r(w));let l=a.length?r(a[0]):0,{select:c}=this.#s;this.#n&&i.length+n.length>zs&&(c.value="costly lines");let h=c.value==="lines by cost",f=s?[]:e.profile.data.findings.map(({places:w})=>w[0]),d=w=>c.value==="all lines"||Math.max(w.total.cost,r(w))>=Ks*e.totals.time||w===a[0]&&r(w)>0||f.some(({file:k,line:x})=>k===w.file&&x===w.row.line)||this.#r(w),u=n.map(({file:w,lines:k})=>({file:w,lines:Ws(k,d)})).filter(({lines:w})=>w.length),m=new Map,g=w=>{let k=this.#o(w,l,h);return m.set(w,k),[k,...s?[]:w.row.beneath.map(x=>Us(x,w))]},b=h?a.flatMap(g):u.flatMap(({file:w,lines:k})=>[Hs(w),...k.flatMap((x,y)=>{let v=y>0&&x.row.line>k[y-1].row.line+1;return g(x).map(($,C)=>v&&!C?js($,"skips"):$)})]);if(this.#e.show(Ds(s,h),b,"No lines of yours ran here."),t.pick&&t.origin!==this||t.data||this.#n){let w=[...a,...i].find(x=>m.get(x)?.marked)??a[0],k=m.get(w);k&&(k.marked||!t.pick)&&this.#e.reveal(b.indexOf(k))}this.#n=!1}#r({file:t,row:e,sites:s}){let n=this.#t;return n.hasLine?n.isPicked({file:t,line:e.line}):s.some(i=>n.matches?.[i])}#i(){let t=this.#t,{profile:e}=t,{steps:s}=e.data.trees.folded,n=e.paths(e.data.trees.folded),i=e.sitesWhere(()=>!0),r=z(i,c=>e.sites.place[c]),a=i.flatMap(c=>{let h=[...n[c].map(f=>s.place[f]),e.sites.place[c]];return[...new Set(h)].map(f=>({place:f,site:c}))}),l=z(a,({place:c})=>c);return e.data.source.map(({file:c,rows:h})=>({file:c,lines:h.map(f=>{let[d,u]=f.place<0?[]:[r.get(f.place),l.get(f.place)],m=t.sum(u?.map(({site:g})=>g)??[]);return{file:c,row:f,sites:d??[],own:t.sum(d??[]),total:m}})}))}#o(t,e,s){let{file:n,row:i,own:r,total:a}=t,l=this.#t,{totals:c}=l,{places:h,tones:f}=l.profile.data,d=h[i.place],u=c.isRange&&r.device>r.cost?{device:r.device}:r.parts,m=()=>i.tokens.map(([g,b])=>g?p("span",g,b):b);return{style:a.isEmpty?"idle":r.cost>=c.time/10?"hot":"",marked:this.#r(t),choose:()=>l.toggle({place:{file:n,line:i.line}},this),cells:()=>[r.text("cost"),r.cost>=c.time/200&&I(r.cost,c.time),!r.isEmpty&&F(f,u,e),p("span",a.cost>1.01*r.cost?"":"muted",a.text("cost")),r.text("device"),r.text("calls"),s?d?.label:`${i.line||""}`,p("span",{title:d?.code},...m())]}}};function Ws(o,t){let e=[],s=0;for(let n of o.toReversed()){let i=n.row.tokens.map(([,l])=>l).join(""),r=i.search(/\S/);(r>=0&&r<s&&/^\s*\w/.test(i)||t(n))&&(e.push(n),s=r)}return e.reverse()}function Ds(o,t){return[{...o?{title:"host",meaning:"The thread's time in this line's events, within the range"}:{title:"cost",meaning:"The line's own share of the wall time. ~ is estimated."},style:"number strong"},{title:"",style:"share"},{title:"by cause",style:"bar"},{title:"total",style:"number",meaning:"With all that the line called or launched. ~ is estimated."},{title:"device",style:"number optional",meaning:"Time in the kernels of this line. ~ is estimated."},{title:"calls",style:"number short optional",meaning:"JAX calls made on this line"},{title:"line",style:t?"place":"line"},{title:"",style:"code"}]}function js(o,t){return Object.assign(o,{style:`${o.style} ${t}`})}function Hs(o){let t=Math.max(o.lastIndexOf("/"),o.lastIndexOf("\\"))+1,e=[p("b","",o.slice(t)),p("span","muted",`  ${o.slice(0,t)}`)];return{style:"file",cells:()=>[...Array(7).fill(""),e]}}function Us({depth:o,name:t,where:e,total:s},n){let i=n.own.text("cost").startsWith("~")?"~":"",r=[`${"  ".repeat(o+1)}\u2514 ${t}`,p("span","muted",`  ${e}`)];return{style:"library",cells:()=>["","","",i+O(s),"","","",r]}}var Pe=`:host {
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
`;var Qt=.1,Gs=["python","compile","dispatch","transfer"];function _e({data:o}){let t={isRange:!1,isRough:!1,lacksKernels:!1};return{amounts:o.sites,time:o.wall,...t}}var _t=class{parts={python:0,compile:0,dispatch:0,transfer:0,host:0,wait:0,device:0};cost=0;host=0;device=0;calls=0;count=0;bytes=0;#t=0;#e=0;#s=!1;#n=!1;#r=!1;#i=!1;#o;constructor(t,e,s,n){let{amounts:i}=this.#o=e,r=0;for(let a of s){for(let f of Gs)this.parts[f]+=i[f][a];this.parts.host+=i.unsplit[a];let l=e.isRange&&!t.data.isForeign;this.parts[l?"wait":"device"]+=i.waited[a],t.sites.nested[a]?r+=i.host[a]:this.host+=i.host[a];let c=t.kind(a);this.device+=i.device[a],this.calls+=c==="op"?i.count[a]:0,this.count+=i.count[a],this.bytes+=i.bytes[a];let h=n?t.sites.shared[a]:0;this.#t+=i.inferred[a]+h*i.waited[a],this.#e+=i.rough[a]+h*i.device[a],this.#s||=i.unseen[a]>0,this.#n||=i.uncounted[a]>0,this.#r||=i.extrapolated[a]>0,this.#i||=c==="kernel"}this.host||=r,this.cost=Object.values(this.parts).reduce((a,l)=>a+l),this.#s||=this.calls>0&&!t.data.hasKernels}get isEmpty(){return!(this.cost||this.host||this.device||this.count||this.#n)}get mainCause(){return Object.entries(this.parts).reduce((t,e)=>e[1]>t[1]?e:t)[0]}text(t){let{isRough:e,lacksKernels:s}=this.#o,n=this[t],i=t==="count"||t==="bytes",r=i?this.#n:t==="device"&&this.#s;if(!n)return r?"unknown":"";let a={cost:e||this.#t>Qt*n,host:e,device:r||this.#e>Qt*n,calls:!Number.isInteger(n),count:!Number.isInteger(n)||this.#r,bytes:this.#r}[t];return((t==="device"||i&&this.#i)&&s||i&&r?"\u2265":a?"~":"")+(t==="bytes"?N:i||t==="calls"?A:O)(n)}};function Ie(o,{amounts:t,isRough:e},s,n){let[i,r,a,l,c,h]=[1/0,-1/0,0,0,0,0];for(let d of s){let u=n==="kernel"?t.runs[d]:t.host[d];a+=u,o.kind(d)===n&&(l+=t.events[d],c+=t.roughRuns[d],t.events[d]?o.sites.shortest[d]<0?i=r=NaN:(i=Math.min(i,o.sites.shortest[d]),r=Math.max(r,o.sites.longest[d])):h+=u)}if(!l)return{min:NaN,mean:NaN,max:NaN,events:l,isEstimate:!1};let f=n==="kernel"?c>Qt*a:e;return[i,r]=[i+h/l,r+h/l],{min:i,mean:a/l,max:r,events:l,isEstimate:f}}var Ce={ops:{name:["op"],line:["op","callPlace"],scope:["op","scope"],shape:["op","shape"]},kernels:{kernel:["name","program","scope","phase","kernelPlace"],name:["name"],program:["program"],scope:["scope"],phase:["phase"],line:["place"]}},Vs={op:"name",place:"line",callPlace:"line",kernelPlace:"line"},pt=class{#t;#e;#s;#n=()=>this.update({});#r=bt("Filter",this.#n);#i;#o;#a={title:"",descending:!0};constructor(t,e){let{data:s,sites:n}=t.profile;this.#t=t,this.#e=e,this.#s=new _(e==="ops"?"Ops":"Kernels");let i=s.kinds.filter((c,h)=>n.kind.includes(h)&&!["op","kernel","python"].includes(c)),r=Object.keys(Ce[e]).filter(c=>c!=="shape"||s.hasShapes),l=s.isForeign&&i.length&&!n.kind.includes(s.kinds.indexOf("op"))?i:["op",...i];this.#i=P("kind",e==="ops"?l:["kernel"],this.#n),this.#o=P("group by",r,this.#n),this.element=this.#s.element,this.controls=[this.#o.element,this.#r],e==="ops"&&i.length&&this.controls.unshift(this.#i.element)}update(t){let e=this.#t,s=Ce[this.#e][this.#o.select.value],n=this.#c(s),i=this.#l(s,n),r=i.find(({heading:d,value:u})=>u&&d.title===this.#a.title),{value:a=()=>0,heading:l}=r??i[0],c=!r||this.#a.descending;n.sort((d,u)=>tn(a(d),a(u),c));let h=i.map(({heading:d,value:u})=>{let{title:m}=d;return{...d,sort:u&&(()=>{let w=!d.style.includes("number");this.#a={title:m,descending:d===l?!c:!w},this.update({})}),sorted:d===l?c?"descending":"ascending":void 0}}),f=n.map(d=>({cells:()=>i.map(({cell:u})=>u(d)),marked:d.sites.some(u=>e.matches?.[u]),choose:()=>e.toggle(this.#h(s,d),this)}));this.#s.show(h,f,this.#d()),t.pick&&t.origin!==this&&this.#s.reveal(f.findIndex(d=>d.marked))}#c(t){let e=this.#t,{profile:s}=e,{kinds:n}=s.data,i=this.#i.select.value,r=[i,...i==="op"?["kernel"]:[]].map(g=>n.indexOf(g)),{listed:a,send:l,launcher:c,kind:h}=s.sites,f=g=>i==="op"&&l[g]?c[g]:g,d=s.sitesWhere(g=>a[f(g)]&&r.includes(h[f(g)])),u=this.#r.value.toLowerCase().split(/\s+/);return[...z(d,g=>t.map(b=>s.sites[b][f(g)]).join()).values()].map(g=>({sites:g,sum:e.sum(g,t.includes("place")),each:Ie(s,e.totals,g,i),texts:Qs(s,t,f(g[0]))})).filter(({sum:g})=>!g.isEmpty).filter(({texts:g})=>u.every(b=>g.join(" ").toLowerCase().includes(b)))}#l(t,e){let{profile:s,totals:n}=this.#t,i=this.#i.select.value,{isForeign:r}=s.data,a=r&&!n.isRange?Zs:{},l=!r&&["span","mark","callback"].includes(i),c=i==="kernel"?"device":n.isRange||l?"host":"cost",h=i==="op"?"calls":"count",f=e.reduce((b,{sum:w})=>Math.max(b,w[c]),0),d=(b,w="number")=>({heading:{title:b,style:w,meaning:qs[b],...a[b]},value:({sum:k})=>k.text(b)==="unknown"?NaN:k[b],cell:({sum:k})=>k.text(b)}),u=b=>({heading:{title:b,style:"number optional",meaning:i==="kernel"?Ys:void 0},value:({each:w})=>w[b],cell:({each:w})=>w.events>0&&(w.isEstimate?"~":"")+O(w[b])}),m=i!=="kernel"&&!n.isRange;return[d(c,"number strong"),{heading:{title:"",style:"bar optional"},cell:({sum:b})=>{let w=i==="kernel"?"device":l?i:"";return F(s.data.tones,w?{[w]:b[c]}:b.parts,f)}},c==="cost"&&d("host"),i==="op"&&d("device"),d(h,"number short"),m&&u("min"),u("mean"),m&&u("max"),e.some(({sum:b})=>b.bytes>0)&&i!=="op"&&d("bytes","number optional"),...t.map((b,w)=>!(w>0&&t.length>2&&e.every(({texts:x})=>!x[w]))&&Js(b,w,t.length>2))].filter(b=>b!==!1)}#h(t,{sites:e}){let{profile:s}=this.#t,n=c=>{let h=e.filter(d=>!s.sites.send[d]||d===e[0]),f=new Set(h.map(d=>s.sites[c][d]));return f.size===1?[...f][0]:-1},{strings:i,places:r}=s.data;if(this.#e==="ops"){let c=t.includes("callPlace")?r[n("callPlace")]:void 0;return{name:i[n("op")],place:c}}let a=t.includes("place")&&!t.includes("name")?-1:n("name"),l=r[n(t.includes("kernelPlace")?"kernelPlace":"place")];return{name:i[a]??(l?void 0:i[n("op")]),place:l}}#d(){let{profile:t,totals:e}=this.#t;return this.#r.value?"Nothing matches the filter.":this.#e==="kernels"&&!t.data.isForeign&&(!t.data.hasKernels||e.lacksKernels)?`No kernels were traced here.${t.data.tracesAllKernels?"":' kernels="all" traces every one.'}`:`There are none ${e.isRange?"in this range":"in this profile"}.`}},Ys="The length of one run on one device. ~ is estimated, as without the tracer's cost.",qs={cost:"The share of the wall time, with the waits for this work. ~ is estimated.",host:"The threads' time inside these events. min, mean and max are of this.",device:"Time in kernels, in which each instant counts once. ~ is estimated, and \u2265 was seen only in part.",count:"~ is estimated, and \u2265 holds some whose number is unknown."},Zs={cost:{title:"own",meaning:"With their kernels, but less the time of the events inside"},host:{title:"total",meaning:"The sum of their lengths. min, mean and max are of this."}};function Js(o,t,e){let n=`code ${e&&["program","scope","phase"].includes(o)?"minor optional":""} ${t&&e?o:""}`;return{heading:{title:Vs[o]??o,style:n},value:({texts:i})=>i[t],cell:({texts:i})=>p("span",{title:i[t]},i[t]||(t?"":"(none)"))}}function Qs(o,t,e){return t.map(s=>{if(s!=="place"&&s!=="callPlace"&&s!=="kernelPlace")return o.text(s,e);let n=o.data.places[o.sites[s][e]];return n?`${n.label} ${n.code}`:""})}function tn(o,t,e){if(Number.isNaN(o)||Number.isNaN(t))return+Number.isNaN(o)-+Number.isNaN(t);let s=typeof o=="string"?en.compare(o,`${t}`):o-+t;return e?-s:s}var en=new Intl.Collator("en",{numeric:!0});var sn="no package",Be="all packages";function Fe(o){let{strings:t,trees:e}=o.original,i=[...new Set(e.unfolded.steps.library)].map(c=>t[c]).sort().filter(c=>c&&c!=="nbprof");if(!i.length)return;let r=[sn,...i,...i.length>1?[Be]:[]],{select:a,element:l}=P("include",r,()=>{o.include(i.filter(c=>[c,Be].includes(a.value)))});return l.title="Count the lines of a package as your own",l}function te(o,t){if(!t.length)return o;let{sites:e,strings:s}=o,n=o.trees.unfolded,i=n.steps.library.map(u=>t.includes(s[u])?0:u),r={...n,steps:{...n.steps,library:i}},a=new Int32Array(n.parent.length);n.step.forEach((u,m)=>{let g=!i[u]&&n.steps.place[u]>=0;a[m]=g?n.steps.place[u]:a[n.parent[m]]??-1});let l=Int32Array.from(n.ofSite,(u,m)=>a[u]>=0?a[u]:e.place[m]),c=u=>o.kinds[e.kind[u]]==="kernel",h=u=>c(u)&&e.launcher[u]>=0?e.launcher[u]:u,f=new Set(e.kernel.filter((u,m)=>l[u]!==l[m])),d=n.steps.place.filter((u,m)=>i[m]!==n.steps.library[m]);return{...o,sites:{...e,place:l,kernelPlace:l.map((u,m)=>l[e.kernel[m]]),callPlace:l.map((u,m)=>l[h(m)]),shared:Float64Array.from(e.shared,(u,m)=>f.has(e.kernel[m])?1:u)},trees:{folded:nn(r),unfolded:r},source:on(o,new Set(d))}}function nn(o){let{name:t,library:e,place:s}=o.steps,n=z([...t.keys()],a=>`${e[a]} ${t[a]}`),i=new Int32Array(o.parent.length),r=new Int32Array(o.parent.length);return o.step.forEach((a,l)=>{let c=o.step[o.parent[l]],h=a!==c&&s[a]>=0&&s[a]===s[c];i[l]=r[o.parent[l]]??-1,r[l]=h||e[a]&&e[c]?i[l]:l}),{...o,parent:i,step:o.step.map(a=>e[a]&&n.get(`${e[a]} ${t[a]}`)?.[0]||a),ofSite:Int32Array.from(o.ofSite,a=>r[a]??-1),steps:{...o.steps,place:Int32Array.from(s,(a,l)=>e[l]?-1:a)}}}function on({source:o,places:t},e){let s=z([...e],a=>t[a].file),n=o.filter(({file:a})=>!s.has(a)).map(({file:a,rows:l})=>({file:a,rows:l.map(c=>({...c,beneath:[]}))})),i=a=>{let{line:l,code:c}=t[a];return{line:l,place:a,tokens:[["",c]],beneath:[]}},r=[...s].map(([a,l])=>({file:a,rows:l.map(i).sort((c,h)=>c.line-h.line)}));return[...n,...r]}var rn=12,an=80;function ze(o,t,e){let s=Object.keys(t),n=p("span","controls"),i=p("div",{role:"tabpanel"}),r=p("div",{class:"hint",hidden:!0},"Events in the range only: waits stay on the line that waited, and Python between events is left out."),a=s[0],l={},c=x=>{r.hidden=!o.range;try{t[a].update(x)}catch(y){console.error(y),M(i,p("div",{class:"nothing",role:"alert"},`This view failed: ${y}`))}},h=x=>{a=x,d.forEach((y,v)=>{y.ariaSelected=`${s[v]===x}`,y.tabIndex=s[v]===x?0:-1}),M(n,...t[x].controls),M(i,t[x].element),c({pick:o.matches!==void 0})},f=x=>{let y={ArrowLeft:-1,ArrowRight:1}[x.key];if(!y)return;R(x);let v=(s.indexOf(a)+y+s.length)%s.length;h(s[v]),d[v].focus()},d=s.map(x=>p("button",{type:"button",role:"tab",onclick:()=>h(x),onkeydown:f},x)),[u,m]=[0,0],g=()=>{let x=performance.now();c(l),[l,m]=[{},performance.now()-x]},b=xt(g);o.listeners.add(({data:x,range:y,pick:v,origin:$})=>{v&&(l={...l,pick:v,origin:$}),y&&m>rn?(clearTimeout(u),u=setTimeout(g,an)):(x||y||v)&&b()}),h(a);let w=p("span",{role:"tablist"},...d),k=p("div","toolbar",w,e,n,Fe(o));return{element:p("section","views",k,i,r),refresh:()=>c({})}}var ee=5,ln={pause:"A pause, or nbprof's own work. The wall time leaves it out.",step:"Until its work was done",rough_step:"Its work began or ended unseen"};function It(o,t){let{profile:e}=o,{site:s,value:n,merged:i,count:r}=e.bars,a=e.role(t).replace("rough_",""),l=s[t]<0?a:e.text("name",s[t]);return i[t]?`${A(r[t])}\xD7 ${a==="wait"?a:l}`:a==="step"?`step ${n[t]}`:a==="wait"?a:a==="pause"?"not recorded":e.kind(s[t])==="compile"?`compile ${l}`:l}function Ct(o,t){let{profile:e}=o,{site:s,start:n,length:i,value:r,merged:a,launcher:l}=e.bars,h=`${e.role(t)==="rough_step"?"~":""}${O(i[t])} from ${U(n[t],i[t]/100)}`;if(a[t])return cn(o,t,h);let[f,d]=[s[t],e.role(t)];if(f<0)return[p("b","",It(o,t)),h,ln[d]];let[u,m,g]=[e.text("name",f),e.place(f),e.kind(f)],b={wait:"waiting in",running:"unfinished work of"}[d]??g,w=["scope","phase",g==="kernel"?"result":"shape"],k=d==="event"&&g==="op"?o.launchedBy(t).length:0,x=n[t]-n[l[t]];return[p("span","",`${b} `,p("b","",u)),h+(r[t]>=0?` \xB7 ${N(r[t])}`:""),m&&p("code","",`${m.label} ${m.code}`),w.map(y=>e.text(y,f)).filter(Boolean).join(" \xB7 "),k>0&&`launched ${J(k,"kernel")}`,g==="kernel"&&`launched by ${e.text("op",f)}${x>0?`, ${O(x)} earlier`:""}`]}function cn(o,t,e){let{count:s,length:n,shared:i}=o.profile.bars,[r,a]=o.block(t),l=Array.from({length:a-r},(h,f)=>r+f),c=l.reduce((h,f)=>h+s[f],0);return[p("b","",`${J(c,"event")}, merged`),e,...l.slice(0,ee).map(h=>`${It(o,h)}: ${O(n[h]-i[h])}`),l.length>ee&&`and ${l.length-ee} more`]}function S(o,t,e=0,s=o.length){for(;e<s;){let n=e+s>>>1;o[n]>t?s=n:e=n+1}return e}function X(o,{clientX:t}){let{left:e,width:s}=o.getBoundingClientRect();return(t-e)/s}function Bt(o,t){o.addEventListener("pointerdown",e=>{if(e.button!==0||!e.isPrimary)return;let s=t(X(o,e),e),n=new AbortController,i={signal:n.signal},r=!1,a=l=>{r||=Math.hypot(l.x-e.x,l.y-e.y)>3,r&&s.move(X(o,l),l)};o.setPointerCapture(e.pointerId),o.addEventListener("pointermove",a,i),o.addEventListener("pointerup",l=>r||s.click?.(l),i),o.addEventListener("lostpointercapture",()=>n.abort(),i)}),o.addEventListener("mousedown",e=>e.shiftKey&&e.preventDefault())}var hn=4;function Ke({timeline:{hosts:o}}){return new Set(o.length<=hn?o.keys():[])}function We({kind:o,track:t}){return o==="events"&&t===0}function De(o,t,e,s){let n={type:"button",class:"name host fold",style:`height:${o.height}px`,title:`${t.name}: ${t.detail}. Click to ${e?"close":"open"}, with Shift for all.`,"aria-expanded":`${e}`,onclick:i=>s(i.shiftKey)};return p("button",n,t.name)}function je(o,{top:t,height:e},s){o.tint(.07,[0,t,o.width,e]),o.write(s.detail,4,t+e/2+1,o.width-8,void 0,.65)}var D=18,V=16,He=30,Ft=2,se=[0,.16,-.12],ft=class{lanes=[];rows=[];allRows=[];height=D;litBefore;litEvents=0;constructor(t,e=Ke(t.data)){let{bars:s,data:n}=this.profile=t;this.open=e,this.placeLanes();let i=Object.values(n.tones).flatMap(r=>se.map(a=>dt(r).map(l=>Math.round(l+Math.abs(a)*((a>0?255:0)-l)))));this.pixels=Int32Array.from(i,([r,a,l])=>r|a<<8|l<<16),this.inks=i.map($t),this.shadeOfSite=Uint8Array.from(t.sites.name,(r,a)=>["op","kernel","span"].includes(t.kind(a))?r%se.length:0),this.eventRole=n.roles.indexOf("event"),this.busyBefore=new Float64Array(s.start.length+1);for(let r=0;r<s.start.length;r++){let a=s.length[r]-(s.merged[r]?s.shared[r]:0);this.busyBefore[r+1]=this.busyBefore[r]+a}}colour(t){let{tone:e,role:s,site:n}=this.profile.bars,i=s[t]===this.eventRole?this.shadeOfSite[n[t]]:0;return e[t]*se.length+i}light(t){let{site:e,role:s,count:n}=this.profile.bars,i=this.litBefore=t&&new Int32Array(e.length+1);if(this.litEvents=0,!(!t||!i))for(let r=0;r<e.length;r++){let a=e[r]<0?0:t[e[r]];i[r+1]=i[r]+a,a&&s[r]===this.eventRole&&(this.litEvents+=n[r])}}rowOf(t){return this.allRows.find(({to:e})=>t<e)}nearest({from:t,to:e},s,n){let{ends:i,bars:r}=this.profile,a=S(i,s,t,e),l=a<e?Math.max(r.start[a]-s,0):1/0,c=a>t?s-i[a-1]:1/0;return t===e||Math.min(l,c)>n?-1:this.block(l<=c?a:a-1)[0]}block(t){let{start:e,merged:s}=this.profile.bars;if(!s[t])return[t,t+1];let{from:n,to:i}=this.rowOf(t);return[S(e,e[t]-.5,n,i),S(e,e[t],t,i)]}nextLit(t,e,s){let{start:n,role:i}=this.profile.bars,r=this.litBefore??[],a=(c,h,f)=>s*(n[c]-h||c-f),l=-1;for(let c=0;c<n.length;c++)r[c+1]===r[c]||i[c]!==this.eventRole||a(c,t,e)>0&&(l<0||a(c,n[l],l)<0)&&(l=c);return l}launchedBy(t){let{launcher:e}=this.profile.bars,s=[],{host:n}=this.rowOf(t).band;for(let{band:i,from:r,to:a}of this.allRows)if(!(i.kind!=="kernels"||i.host!==n))for(let l=r;l<a;l++)e[l]===t&&s.push(l);return s}placeLanes(){[this.lanes,this.rows,this.allRows,this.height]=[[],[],[],D];for(let t of this.profile.rows){let{band:e}=t,s=e.host>=0&&!this.open.has(e.host);if(e.host!==(this.allRows.at(-1)?.band.host??-1)){let a=2*Ft+(s?0:V);this.lanes.push({name:"",top:this.height,height:a,heads:e.host}),this.height+=a}let n=this.lanes[this.lanes.length-1];!s&&(n?.band?.lane!==e.lane||n.band.track!==e.track)&&(n={name:e.lane,top:this.height,height:2*Ft,band:e},this.lanes.push(n));let i=s&&!We(e),r={...t,top:n.top+(i?Ft:n.height-Ft)};this.allRows.push(r),!i&&(this.rows.push(r),n.height+=V,this.height=n.top+n.height)}for(let t of this.profile.data.timeline.counters)this.lanes.push({name:t.name,top:this.height,height:He,counter:t}),this.height+=He}};var Ue=56<<24|9474192,Xe=.4;function Ge(o,{from:t,to:e},s,n,i,r){let{profile:a,busyBefore:l,litBefore:c,pixels:h}=o,{start:f,length:d,merged:u}=a.bars,m=S(f,n+i*s.length,t,e),g=S(a.ends,n-.5,t,e);for(;g<m;){let b=(f[g]-n)/i,w=d[g]>=i,k=Math.max(w?Math.round(b):Math.floor(b),0),x=g+1;if(w)u[g]&&(x=S(f,f[g],x,m));else for(x=S(f,n+(k+1)*i,x,m);d[x-1]>=i;)x--;let y=l[x]-l[g],v=!c||c[x]>c[g],$=g;c&&v?$=S(c,c[g],g,x+1)-1:w||($=S(l,l[g]+y/2,g+1,x)-1);let C=c?1:Math.min(y/(w?d[g]:i),1),at=Math.round(255*(Xe+(1-Xe)*C)),G=v?at<<24|h[o.colour($)]:Ue,Y=k+1;if(w){let K=Math.round(b+d[g]/i);if(Y=Math.min(K-k>3?K-1:K,s.length),s.fill(G,k,Math.max(Y,0)),u[g])for(let lt=k+3;lt<Y;lt+=4)s[lt]=0}else(G!==Ue||!s[k])&&(s[k]=G);(w||x===g+1)&&r?.($,k,Y,v),g=x}}var ne="#2f80ed",ot=class{element=p("canvas");pen=this.element.getContext("2d");width=0;height=0;#t=0;#e=1;#s=p("canvas");#n=new Map;constructor(t){this.theme=t}begin(t,e){let{element:s,pen:n}=this;[this.width,this.height]=[s.clientWidth,s.clientHeight],[this.#t,this.#e]=[t,e-t];let[i,r]=[this.width,this.height].map(a=>Math.round(a*devicePixelRatio));return!i||!r?!1:((s.width!==i||s.height!==r)&&Object.assign(s,{width:i,height:r}),n.setTransform(i/this.width,0,0,r/this.height,0,0),n.clearRect(0,0,this.width,this.height),n.font=`11px ${this.theme.font}`,n.textBaseline="middle",n.imageSmoothingEnabled=!1,!0)}x(t){return Math.min(Math.max((t-this.#t)/this.#e*this.width,-1e4),1e5)}tint(t,e,s=this.theme.ink){Object.assign(this.pen,{globalAlpha:t,fillStyle:s}),this.pen.fillRect(...e),this.pen.globalAlpha=1}write(t,e,s,n,i=this.theme.ink,r=1){let a=this.measure(t),l=a<=n?t.length:Math.floor(t.length*n/a)-2;l<Math.min(t.length,2)||(Object.assign(this.pen,{globalAlpha:r,fillStyle:i}),this.pen.fillText(a<=n?t:`${t.slice(0,l)}\u2026`,e,s,n),this.pen.globalAlpha=1)}measure(t){this.#n.size>5e3&&this.#n.clear();let e=this.#n.get(t)??this.pen.measureText(t).width;return this.#n.set(t,e),e}hatch(t,e,s){let{pen:n}=this,i=Array.from(t.start,(r,a)=>[Math.max(this.x(r),0),Math.min(this.x(t.end[a]),this.width)]).filter(([r,a])=>a>r);if(!i.length)return i;n.save(),n.beginPath();for(let[r,a]of i)n.rect(r,e,a-r,s);n.clip(),n.beginPath();for(let r=-s;r<this.width;r+=7)n.moveTo(r,e+s),n.lineTo(r+s,e);return Object.assign(n,{strokeStyle:this.theme.ink,globalAlpha:.16,lineWidth:1}).stroke(),n.restore(),i}bars(t,e,s){let n=[],[{width:i},r]=[this.element,this.#s];if(!e.length)return n;let a=new ImageData(i,e.length),[l,c]=[new Int32Array(a.data.buffer),this.width/i],h=this.#e/i,f=Math.round(this.#t/h)*h;return e.forEach((d,u)=>{let m=l.subarray(u*i,(u+1)*i);Ge(t,d,m,f,h,(g,b,w,k)=>{n.push({bar:g,left:b*c,right:w*c,isLit:k,row:u})})}),(r.width!==i||r.height<e.length)&&Object.assign(r,{width:i,height:e.length}),r.getContext("2d")?.putImageData(a,0,0),e.forEach(({top:d},u)=>{this.pen.drawImage(r,0,u,i,1,0,d,this.width,s)}),n}};var zt=V-1,dn=90,pn=300;function Ve(o,t,e,{scroll:s,range:n,focus:i}){let{pen:r,width:a,height:l}=o,c=(d,u)=>d+u>s+D&&d<s+l,h=fn(o,e);r.save(),r.beginPath(),r.rect(0,D,a,l),r.clip(),r.translate(0,-s);for(let d of t.lanes.filter(({top:u,height:m})=>c(u,m)))o.tint(.12,[0,d.top,a,1]),d.counter&&gn(o,e,d,d.counter,t.profile.data.tones),d.band?.kind==="kernels"&&un(o,t.profile.unknown(d.band),d),d.heads!==void 0&&t.open.has(d.heads)&&je(o,d,t.profile.data.timeline.hosts[d.heads]);let f=t.rows.filter(({top:d})=>c(d,V));for(let{bar:d,left:u,right:m,isLit:g,row:b}of o.bars(t,f,zt)){let{top:w,band:k}=f[b],{length:x,merged:y}=t.profile.bars;if(k.kind==="spans"&&!x[d])mn(o,u,w);else if(m-u>24){let v=g&&!y[d]?t.inks[t.colour(d)]:void 0,$=w+zt/2+.5;o.write(It(t,d),u+3,$,m-u-6,v,g?1:.5)}}return i&&wn(o,t,i),r.restore(),n&&oe(o,n,!0),h}function fn(o,t){let e=Math.max(t.span*dn/o.width,1),s=10**Math.floor(Math.log10(e)),n=s*([1,2,5].find(r=>r*s>=e)??10),i=t.end/n>5e3?Math.floor(t.start/s/1e3)*s*1e3:0;for(let r=Math.ceil(t.start/n)*n;r<=t.end;r+=n){let a=Math.round(o.x(r)),l=(i?"+":"")+U(r-i,n,t.end-i);o.tint(.08,[a,0,1,o.height]),a+4+o.measure(l)<o.width&&o.write(l,a+4,D/2,o.width,void 0,.65)}return i}function un(o,t,{top:e,height:s}){for(let[n,i]of o.hatch(t,e+1,s-1)){let r=i-n>220?"unknown: kernels not traced":"unknown",a=o.measure(r);if(a+12>i-n)continue;let l=(n+i-a)/2;o.pen.clearRect(l-3,e+s/2-6,a+6,13),o.write(r,l,e+s/2+1,a,void 0,.6)}}function mn({pen:o,theme:t},e,s){o.fillStyle=t.ink,o.beginPath(),o.moveTo(e-3.5,s),o.lineTo(e+4.5,s),o.lineTo(e+.5,s+7),o.fill()}var ie=new WeakMap;function Kt(o){let[t,e]=ie.get(o)??[o.isBytes?0:1/0,-1/0];if(!ie.has(o)){for(let s of o.value)Number.isFinite(s)&&([t,e]=[Math.min(t,s),Math.max(e,s)]);ie.set(o,[t,e])}return[t,e]}function gn({pen:o,width:t},e,{top:s,height:n},i,r){let[a,l]=Kt(i),{time:c,value:h}=i,f=g=>s+4+(n-8)*(l>a?(l-g)/(l-a):.5),[d,u]=[new Path2D,new Path2D],m=S(c,e.start);for(let g=0;g<t;g++){let b=m?h[m-1]:NaN,w=b;for(let y=e.timeAt((g+1)/t);c[m]<=y;m++){let v=h[m];(v<b||Number.isNaN(b))&&(b=v),(v>w||Number.isNaN(w))&&(w=v)}if(Number.isNaN(b))continue;let[k,x]=[w,b].map(y=>f(Math.min(Math.max(y,a),l)));d.rect(g,k-.75,1,x-k+1.5),u.rect(g,x,1,s+n-x)}o.fillStyle=r.transfer,o.fill(d),o.globalAlpha=.15,o.fill(u),o.globalAlpha=1}function wn(o,t,{bar:e,call:s,kernels:n}){let{pen:i}=o,{bars:r,ends:a}=t.profile;t.rows.includes(t.rowOf(n[0]??e))||(n=[]);let l=h=>{let f=o.x(r.start[h]);return{left:f,width:Math.max(o.x(a[h])-f,1),top:t.rowOf(h).top}};i.strokeStyle=i.fillStyle=o.theme.ink;for(let h of new Set([e,...s<0?[]:[s],...n.slice(0,pn)])){let{left:f,width:d,top:u}=l(h);i.lineWidth=h===e?2:.6,i.strokeRect(f,u,d,zt)}let c=new Map;for(let h of n){let{band:f}=t.rowOf(h),d=c.get(f);(d===void 0||r.start[h]<r.start[d])&&c.set(f,h)}i.lineWidth=1.25;for(let h of c.values()){let[f,d]=[l(s),l(h)],[u,m]=[f.left+Math.min(f.width/2,4),f.top+zt],[g,b]=[d.left+Math.min(d.width/2,4),d.top-5];i.beginPath(),i.moveTo(u,m),i.bezierCurveTo(u,(m+b)/2+6,g,(m+b)/2-6,g,b),i.stroke(),i.fill(new Path2D(`M${g-3.5} ${b-1}h7l-3.5 7z`))}}function oe(o,[t,e],s){let{width:n,height:i}=o,[r,a]=[o.x(t),o.x(e)];o.tint(.13,[r,0,a-r,i],ne);for(let d of[r,a-1])o.tint(1,[Math.round(d),0,1,i],ne);if(!s||a<0||r>n)return;let l=O(e-t),c=o.measure(l)+10,h=(Math.max(r,0)+Math.min(a,n))/2,f=Math.min(Math.max(h-c/2,0),n-c);o.tint(1,[f,1,c,D-3],"#1967d2"),o.write(l,f+5,D/2,c,"#fff")}var ut=5,Ye=4,Wt=class{#t;#e;constructor(t,e){this.#t=t,this.#e=new ot(e);let s=this.element=this.#e.element;s.className="overview",s.addEventListener("dblclick",()=>t.show(0,t.limit)),s.addEventListener("pointermove",n=>{let i=this.#s(X(s,n));s.style.cursor={inside:"grab",outside:"crosshair"}[i]??"ew-resize"}),Bt(s,n=>{let{start:i,end:r,limit:a,span:l}=t,c=this.#s(n),h={start:r,end:i}[c]??n*a;return{move(f){let[d,u]=[Math.min(Math.max(f,0),1)*a,(f-n)*a];c==="inside"?t.show(i+u,r+u):t.show(Math.min(h,d),Math.max(h,d))},click:()=>t.show(n*a-l/2,n*a+l/2)}})}paint(t,e){let[s,n]=[this.#e,this.#t];if(!s.begin(0,n.limit))return;let{width:i,height:r}=s,a=(r-4)/2,l=t.allRows.filter(({band:d})=>d.host<=0),c=[...z(l,({band:d})=>d).values()].flatMap(d=>d.slice(0,Ye)).filter(({band:d})=>d.kind==="kernels"||d.kind==="events"&&!d.track).slice(0,4*Ye).map(d=>({...d,top:d.band.kind==="kernels"?2+a:2}));if(c.some(({band:d})=>d.kind==="kernels")&&s.hatch(t.profile.unknown(c[0].band),2+a,a),s.bars(t,c,a-1),e&&oe(s,e,!1),n.isWhole)return;let h=Math.min(s.x(n.start),i-3),f=Math.max(s.x(n.end),h+3);s.pen.globalCompositeOperation="destination-out",s.tint(.65,[0,0,h,r],"#000"),s.tint(.65,[f,0,i-f,r],"#000"),s.pen.globalCompositeOperation="source-over",Object.assign(s.pen,{strokeStyle:s.theme.ink,lineWidth:1.5}),s.pen.strokeRect(h,.75,f-h,r-1.5)}#s(t){let{start:e,end:s,limit:n,isWhole:i}=this.#t,[r,a,l]=[t*n,e,s].map(c=>this.#e.x(c));return i||r<a-ut||r>l+ut?"outside":l-a<3*ut?"inside":r<a+ut?"start":r>l-ut?"end":"inside"}};var qe=60,bn=16,re={KeyW:(o,t,e)=>o.zoom(Math.exp(-t/250),e),KeyS:(o,t,e)=>o.zoom(Math.exp(t/250),e),KeyA:(o,t)=>o.pan(-t/900),KeyD:(o,t)=>o.pan(t/900)};function Ze(o,t,e,s){let n;t.addEventListener("pointermove",c=>n=X(t,c)),t.addEventListener("pointerleave",()=>n=void 0);let i=c=>{let h=c.deltaMode?bn:1,[f,d]=[c.deltaX*h,c.deltaY*h],u=c.ctrlKey||c.metaKey;if(!u&&(c.shiftKey||Math.abs(f)>Math.abs(d))){if(e.isWhole)return;e.pan((f||d)/t.clientWidth)}else if(u||o.matches(":focus")&&!(e.isWhole&&d>0)){let m=u&&Math.abs(d)<40?d/100:d/300;e.zoom(Math.exp(Math.min(Math.max(m,-1),1)),X(t,c))}else return;R(c)};t.addEventListener("wheel",i,{passive:!1});let r=new Map,a=!1,l=()=>{let c=performance.now();for(let[h,f]of r)c<=f||(re[h](e,Math.min(c-f,100),n??s()),r.set(h,c));a=r.size>0,a&&requestAnimationFrame(l)};o.addEventListener("keydown",c=>{if(W(c))return r.clear();c.code in re&&(R(c),!r.has(c.code)&&(r.set(c.code,performance.now()+qe),re[c.code](e,qe,n??s()),a||l()))}),o.addEventListener("keyup",c=>r.delete(c.code)),o.addEventListener("blur",()=>r.clear())}var Dt=class{start=0;#t;constructor(t,e){this.limit=this.end=Math.max(t,20),this.#t=e}get span(){return this.end-this.start}get isWhole(){return this.span>=this.limit}timeAt(t){return this.start+t*this.span}show(t,e){let s=Math.min(Math.max(e-t,20),this.limit);this.start=Math.min(Math.max((t+e-s)/2,0),this.limit-s),this.end=this.start+s,this.#t()}frame(t,e){let s=(e-t)/8;this.show(t-s,e+s)}zoom(t,e=.5){let s=Math.min(Math.max(this.span*t,20),this.limit),n=this.timeAt(e)-e*s;this.show(n,n+s)}pan(t){this.show(this.timeAt(t),this.timeAt(1+t))}include(t,e){(e<this.start||t>this.end)&&this.pan((t-this.start)/this.span-.3)}};var xn=3,jt=class{focus;onFocus=()=>{};redraw=xt(()=>this.#h());#t;#e;#s;#n;#r=p("div","corner");#i=p("div","names");#o=p("div",{class:"scroller",tabindex:-1,onscroll:this.redraw});constructor(t,e,s){this.#t=t,this.#e=s,this.scene=new ft(t.profile),this.view=new Dt(t.profile.data.timeline.end,()=>{s.hide(),this.redraw(),this.view.isWhole||t.askForDetail()}),this.#s=new ot(e),this.#n=new Wt(this.view,e);let n=this.#s.element,i={role:"application","aria-label":"Timeline",tabindex:0};this.element=p("div",{class:"frame",...i},this.#n.element,this.#o),M(this.#o,this.#i,n),this.#o.addEventListener("focus",()=>this.element.focus({preventScroll:!0})),this.#l(),Ze(this.element,n,this.view,()=>this.#a()),Bt(n,(r,a)=>this.#p(r,a)),n.className="lanes",n.addEventListener("pointermove",r=>this.#f(r)),n.addEventListener("pointerleave",()=>s.hide()),n.addEventListener("dblclick",()=>this.zoomToSelection()),e.listeners.add(this.redraw),new ResizeObserver(()=>this.#h()).observe(this.#o)}reload(){let t=this.focus&&{time:this.times(this.focus.bar)[0],...this.scene.rowOf(this.focus.bar)},e=this.scene.rows.findIndex(({top:i})=>i===t?.top),s=this.focus&&!this.scene.profile.bars.merged[this.focus.bar];this.scene=new ft(this.#t.profile,this.scene.open),this.#l();let n=this.scene.rows[e];this.setFocus(t&&s&&n?this.scene.nearest(n,t.time,0):-1)}times(t){let{bars:e,ends:s}=this.scene.profile;return[e.start[t],s[t]]}setFocus(t){let{scene:e}=this,{launcher:s}=e.profile.bars,n=t>=0&&s[t]>=0,i=n?[t]:t<0?[]:e.launchedBy(t),r=n?s[t]:i.length?t:-1;this.focus=t<0?void 0:{bar:t,call:r,kernels:i},this.redraw(),this.onFocus()}goTo(t){let e=this.scene.rowOf(t);this.scene.rows.includes(e)||this.#c([e.band.host],!0);let{scrollTop:s,clientHeight:n}=this.#o,{top:i}=this.scene.rowOf(t),r=i+V-n;this.#o.scrollTop=Math.min(Math.max(s,r),i-D),this.view.include(...this.times(t)),this.setFocus(t)}choose(t){let[e,{profile:s}]=[this.#t,this.scene],n=t<0?-1:s.bars.site[t];this.setFocus(t),t<0?e.pick({},this):n<0?e.selectRange(this.times(t),this):e.pick({name:s.text("name",n),place:s.place(n)},this)}zoomToSelection(){let{focus:t,view:e}=this,s=t?[t.bar,...t.call===t.bar?t.kernels:[]]:[],[n,i]=s.map(r=>this.times(r)).reduce((r,a)=>[Math.min(r[0],a[0]),Math.max(r[1],a[1])],[1/0,0]);t?e.frame(n,i):this.#t.range?e.frame(...this.#t.range):e.show(0,e.limit)}#a(){let[t,e]=this.focus?this.times(this.focus.bar):this.#t.range??[-1,-1],s=((t+e)/2-this.view.start)/this.view.span;return s>=0&&s<=1?s:.5}#c(t,e){for(let s of t)this.scene.open[e?"add":"delete"](s);this.scene.placeLanes(),this.#l(),this.redraw()}#l(){let{hosts:t}=this.scene.profile.data.timeline,e=this.scene.lanes.map(s=>{let n=s.heads;if(n!==void 0){let r=this.scene.open.has(n);return De(s,t[n],r,a=>{this.setFocus(-1),this.#c(a?[...t.keys()]:[n],!r),this.#i.querySelectorAll("button")[n]?.focus()})}let i={class:"name",style:`height:${s.height}px`,title:kn(s)};return p("div",i,s.name)});M(this.#i,this.#r,...e)}#h(){let[t,{view:e,scene:s,focus:n},{range:i}]=[this.#s,this,this.#t],{clientHeight:r,scrollTop:a}=this.#o;if(t.element.style.height=`${Math.min(r,s.height)}px`,!t.begin(e.start,e.end))return;let l=Ve(t,s,e,{scroll:a,range:i,focus:n});this.#r.textContent=l?U(l,e.span*10):"",this.#n.paint(s,i),Object.assign(this.element.dataset,{start:e.start,end:e.end})}#d(t){let{view:e,scene:s}=this,{element:n,width:i}=this.#s,r=t.clientY-n.getBoundingClientRect().top,a=r<D?-1:r+this.#o.scrollTop,l=e.timeAt(X(n,t)),c=xn*e.span/i,h=s.rows.find(({top:f})=>a>=f&&a<f+V);return{time:l,isRuler:a<0,edge:a<0?this.#t.range?.findIndex(f=>Math.abs(f-l)<2*c)??-1:-1,lane:s.lanes.find(({top:f,height:d})=>a>=f&&a<f+d),bar:h?s.nearest(h,l,c):-1}}#p(t,e){let[s,{view:n}]=[this.#t,this],{time:i,isRuler:r,edge:a,bar:l}=this.#d(e);if(this.element.focus({preventScroll:!0}),r||e.shiftKey){let d=a<0?i:s.range?.[1-a]??i;return{move:u=>{let m=n.timeAt(Math.min(Math.max(u,0),1));s.selectRange([Math.min(d,m),Math.max(d,m)],this)},click:()=>s.selectRange(l<0?void 0:this.times(l),this)}}let[{start:c,span:h},{scrollTop:f}]=[n,this.#o];return{move:(d,{clientY:u})=>{n.show(c+(t-d)*h,c+(1+t-d)*h),this.#o.scrollTop=f+e.clientY-u},click:()=>this.choose(l)}}#f(t){if(t.buttons)return this.#e.hide();let{time:e,isRuler:s,edge:n,lane:i,bar:r}=this.#d(t),a=s||t.shiftKey,l=r>=0?"pointer":this.view.isWhole?"":"grab";this.#s.element.style.cursor=n>=0?"ew-resize":a?"col-resize":l;let c=i?.band&&this.scene.profile.unknown(i.band),h=c&&c.start[S(c.end,e)]<=e,f=i?.counter?S(i.counter.time,e)-1:-1;if(r>=0)this.#e.show(t,...Ct(this.scene,r));else if(i?.counter&&f>=0){let{name:d,value:u,time:m,isBytes:g}=i.counter,b=`since ${U(m[f],this.view.span/1e3)}`;this.#e.show(t,p("b","",`${d} = ${(g?N:Yt)(u[f])}`),b)}else i?.band?.kind==="kernels"&&h?this.#e.show(t,p("b","","Unknown"),"Kernels were not traced here, so the device may have been busy."):this.#e.hide()}};function kn({name:o,band:t,counter:e}){return e?.isBytes?`${o}: live arrays, up to ${N(Kt(e)[1])}`:e?`${o}: a counter, from ${Kt(e).map(Yt).join(" to ")}`:t?.kind==="running"?"Launched work that was seen unfinished, on any device":t?.kind==="kernels"||t?.kind==="steps"?o:`${o}: gaps are Python`}var yn=.004,vn=[["Ctrl+wheel, pinch","zoom; after a click, the wheel alone"],["drag, W A S D","pan and zoom"],["Shift+drag, drag the ruler","select a range"],["\u2190 \u2192 \u2191 \u2193","go from bar to bar"],["F, double-click","zoom to the selection"],["M","select the bar's time"],["0","show everything"],["/","search"],["Esc","clear, then leave"]],Mn={dispatch:"JAX call",compile:"compile",sync:"sync",transfer:"transfer",wait:"wait, kernel",running:"unfinished work",callback:"callback",span:"span"},$n={dispatch:"op",compile:"compile",sync:"sync",transfer:"transfer",device:"kernel",span:"span",host:"other"},Ht=class{#t;#e;#s=bt("Search events",()=>this.#i());#n=p("span",{class:"status",role:"status"});constructor(t,e,s,n){this.#t=t;let i=this.#e=new jt(t,e,s),{view:r}=i,a=vn.map(([g,b])=>p("span","",p("kbd","",g),` ${b}`)),l=t.profile.data.isForeign?$n:Mn,c=Object.entries(l).map(([g,b])=>p("span","",st(t.profile.data.tones[g]),b)),h=p("div",{class:"help",hidden:!0},p("div","legend",...a),p("div","legend",...c)),f=L("Timeline","Show or hide the timeline",()=>u(i.element.hidden!==!1),"fold"),d=p("span","controls",this.#s,L("\u2212","Zoom out (S)",()=>r.zoom(2)),L("+","Zoom in (W)",()=>r.zoom(.5)),L("all","Show everything (0)",()=>r.show(0,r.limit)),L("?","Keys, gestures and colours",()=>h.hidden=!h.hidden)),u=g=>{f.ariaExpanded=`${g}`,i.element.hidden=d.hidden=this.#n.hidden=!g,h.hidden=!0};u(!0);let m=p("div","toolbar",f,n,this.#n,d);this.element=p("section","timeline",m,h,i.element),i.onFocus=()=>this.#a(),i.element.addEventListener("keydown",g=>this.#l(g)),i.element.addEventListener("focus",()=>this.#a()),i.element.addEventListener("blur",()=>this.#a()),this.#s.addEventListener("keydown",g=>this.#c(g)),t.listeners.add(g=>this.#r(g)),this.#a()}#r({data:t,range:e,pick:s,origin:n}){let[i,r]=[this.#e,this.#t];if(t&&i.reload(),s&&n!==i&&(this.#s.value="",i.setFocus(-1)),(t||s)&&this.#o(),n!==i&&e&&r.range&&i.view.include(...r.range),n!==i&&s&&r.matches){let{scene:a,view:l}=i,c=a.nextLit(l.start,-1,1),h=c<0?a.nextLit(l.start,-1,-1):c;h>=0&&l.include(...i.times(h))}i.redraw()}#i(){this.#e.setFocus(-1),this.#o(),this.#t.askForDetail()}#o(){let{profile:t,matches:e}=this.#t,s=this.#s.value.toLowerCase().split(/\s+/).filter(Boolean),n=r=>{let l=[t.kind(r),t.text("name",r),t.text("scope",r)].join(" ").toLowerCase();return+s.every(c=>l.includes(c))},i=s.length&&Uint8Array.from(t.sites.kind,(r,a)=>n(a));this.#e.scene.light(i||e),this.#e.redraw(),this.#a()}#a(){let{scene:t,focus:e,element:s}=this.#e;if(e){let[n,i]=Ct(t,e.bar);M(this.#n,n," \xB7 ",i)}else if(t.litBefore){let n=this.#s.value&&t.litEvents?" \xB7 Enter goes to the next":"";M(this.#n,`${J(t.litEvents,"event")} highlighted${n}`)}else{let n=s.matches(":focus")?"Wheel or W/S zooms":"Click, then wheel to zoom";M(this.#n,`${n} \xB7 Shift+drag selects a range`)}}#c(t){let e=this.#e,{scene:s,view:n,focus:i}=e;if(t.key==="Escape")R(t),this.#s.value="",this.#o(),e.element.focus({preventScroll:!0});else if(t.key==="Enter"&&!W(t)){R(t);let r=t.shiftKey?-1:1,a=i?e.times(i.bar)[0]:r>0?n.start:n.end,l=s.nextLit(a,i?.bar??-1,r),c=l<0?s.nextLit(-r*(1/0),-1,r):l;if(c<0||!s.litBefore)return;let[h,f]=e.times(c),d=f-h;d&&d<yn*n.span&&n.frame(h-8*d,f+8*d),e.goTo(c)}}#l(t){let[e,s]=[this.#e,this.#t],{view:n,focus:i}=e,r={ArrowLeft:()=>this.#h(-1,0),ArrowRight:()=>this.#h(1,0),ArrowUp:()=>this.#h(0,-1),ArrowDown:()=>this.#h(0,1),"+":()=>n.zoom(.5),"=":()=>n.zoom(.5),"-":()=>n.zoom(2),0:()=>n.show(0,n.limit),f:()=>e.zoomToSelection(),m:()=>s.selectRange(i?e.times(i.bar):[n.start,n.end],e),"/":()=>this.#s.focus()};t.key==="Escape"?(i?R(t):Object.keys(s.selection).length||e.element.blur(),i&&s.select({}),e.setFocus(-1)):t.key in r&&!W(t)&&(R(t),r[t.key]())}#h(t,e){let s=this.#e,{scene:n,view:i,focus:r}=s,a=n.rows.filter(({from:c,to:h})=>c<h),l=-1;if(r)if(t){let[{from:c,to:h},[f,d]]=[n.rowOf(r.bar),n.block(r.bar)],u=t>0?d:f-1;l=u>=c&&u<h?n.block(u)[0]:-1}else{let c=a[a.indexOf(n.rowOf(r.bar))+e];l=c?n.nearest(c,s.times(r.bar)[0],1/0):-1}else{let c=a.find(({band:h})=>h.kind==="events")??a[0];l=c?n.nearest(c,i.start,1/0):-1}l<0||(s.goTo(l),s.choose(l))}};var rt=14,Ut=class{element=p("div",{class:"tooltip",role:"tooltip",hidden:!0});show({clientX:t,clientY:e},...s){let n=M(this.element,...s.map(d=>d&&p("div","",d)));n.hidden=!1;let i=n.parentElement.getBoundingClientRect(),[r,a]=[t-i.left,e-i.top],{offsetWidth:l,offsetHeight:c}=n,h=r+rt+l<i.width?r+rt:r-rt-l,f=a+rt+c<i.height?a+rt:a-rt-c;n.style.translate=`${Math.max(h,0)}px ${Math.max(f,0)}px`}hide(){this.element.hidden=!0}};var ae=["Timeline","Source","Branches","Flame","Ops","Kernels","Devices"],Je={report:ae,page:ae,timeline:["Timeline"],branches:["Branches","Flame"],counts:["Branches","Flame"],ops:["Ops","Kernels"]};function le(o,t,e){let s=p("div",{class:`report ${e==="page"?e:""}`,onkeydown:u=>Sn(u,t)});o.attachShadow({mode:"open"}).append(p("style","",Pe,...Re),s);let[n,i]=[new Mt(s),new Ut],{data:r}=t.profile,a=Je[e]===ae,l=t.profile.ends.length>0||r.timeline.counters.length>0,c=Je[e].filter(u=>a?u==="Devices"?r.deviceTables.length>0:r.isForeign&&u==="Source"?r.source.length>0:r.isForeign&&u==="Kernels"?r.hasKernels:u==="Timeline"?l:r.source.length>0||l:!0),h=new yt(t,e==="counts"),f={Source:()=>new Pt(t),Branches:()=>new kt(t,h),Flame:()=>new Et(t,h,i),Ops:()=>new pt(t,"ops"),Kernels:()=>new pt(t,"kernels"),Devices:()=>new vt(t)},d=c.filter(u=>u in f).map(u=>[u,f[u]()]);for(let{name:u,document:m,View:g}of a?Le:[])r[m]&&d.push([u,new g(t,i)]);if(a&&s.append(be(r),ke(t),xe(r)),a&&s.append(...Ne(t,i)),c.includes("Timeline")){let u=d.length?void 0:qt(t);s.append(new Ht(t,n,i,u).element)}if(d.length){let{element:u,refresh:m}=ze(t,Object.fromEntries(d),qt(t));h.onChange=m,s.append(u)}a&&s.append(ue(t)),s.append(ge(t,a),i.element)}function Sn(o,t){let e=o.key===" "||o.key==="Enter",s=!(o.shiftKey||o.ctrlKey||o.metaKey||o.altKey);o.key==="Escape"&&Object.keys(t.selection).length?(R(o),t.select({})):e&&s&&o.stopPropagation()}var ce=.01,En=2e4,On=["python","compile","dispatch","transfer","unsplit","waited","inferred","host","device","rough","runs","roughRuns","count","events","bytes","unseen","uncounted","extrapolated"],An=["host","python","compile","dispatch","transfer"],Tn=["device","rough","runs","roughRuns"],Qe=new WeakMap;function ts(o,t,e){let{sites:s,data:n}=o,{amounts:i,doubtful:r}=es(o,t,e),{count:a}=i;Rn(o,i);for(let h of[i.device,i.rough]){let f=h.slice();h.forEach((d,u)=>h[u]=f[s.kernel[u]]*s.part[u])}let l=(n.timeline.hosts.length?n.timeline.hosts:[n.timeline]).some(({unknown:h})=>Pn(h,t,e)>ce*(e-t));for(let h=0;h<o.siteCount;h++){a[h]=Math.round(a[h]*1e6)/1e6,n.isForeign&&(i.waited[h]+=i.device[h]);let f=o.kind(h)==="op"&&a[h]>0;i.unseen[h]=+(f&&(l||s.unseen[h]>0))}let c=r>ce*(e-t);return{amounts:i,time:e-t,isRange:!0,isRough:c,lacksKernels:l}}function es(o,t,e){let{bars:s,ends:n,data:i}=o,r=On.map(v=>[v,new Float64Array(o.siteCount)]),a=Object.fromEntries(r),{python:l,compile:c,dispatch:h,transfer:f,waited:d,host:u,device:m,count:g}=a,b={python:l,compile:c,dispatch:h,transfer:f,sync:f,wait:d},w=Object.keys(i.tones).map(v=>b[v]),[k,x]=["event","wait"].map(v=>i.roles.indexOf(v)),y=0;for(let[v,$]of o.rows.entries()){let{band:C,depth:at,from:G,to:Y}=$;if(C.kind==="steps"||C.kind==="running")continue;let K=i.timeline.hosts[C.host]?.weight??1,lt=S(s.start,e-.5,G,Y);for(let E=S(n,t-.5,G,Y);E<lt;E++){let[B,q]=[s.site[E],s.length[E]],[Q,tt]=[Math.max(s.start[E],t),Math.min(n[E],e)];if(B<0||q&&Q===tt)continue;let H=q?(tt-Q)/q:1,Z=q-s.shared[E],he=o.kind(B),is=s.role[E]===k;if(he==="kernel"){let wt=(Z-s.overlap[E])*H,ct=H<1?Nn(o,$,E,Q,tt):wt;m[B]+=(ct??wt)*K,ct===void 0&&(a.rough[B]+=wt*K);let et=(s.merged[E]?Z:q)*H*K;a.runs[B]+=et,s.merged[E]&&(a.roughRuns[B]+=et)}else{let ct=H<1&&Z>0&&Z<q?Ln(o,v,E,Q,tt):Z*H,et=(ct??Z*H)*K;ct===void 0&&(y+=Math.min(Z,s.shared[E],tt-Q,q-(tt-Q))),s.role[E]===x&&!at&&["op","transfer"].includes(he)||(u[B]+=et);let de=w[s.tone[E]];!i.isForeign&&de&&C.track===0&&(de[B]+=et),i.isForeign&&C.kind!=="spans"&&((C.kind==="kernels"?d:a.unsplit)[B]+=et)}is&&(g[B]+=(s.merged[E]?s.count[E]*H:1)*K,a.events[B]+=s.count[E]*H*K,a.bytes[B]+=Math.max(s.value[E],0)*(s.merged[E]?H:1)*K)}}return{amounts:a,doubtful:y}}function Rn(o,t){let{sites:e,siteCount:s,data:n}=o,i=Qe.get(o)??es(o,-1,n.timeline.end+1).amounts;Qe.set(o,i);let r=new Float64Array(s);e.device.forEach((a,l)=>r[e.kernel[l]]+=a);for(let a=0;a<s;a++){if(i.host[a]>e.host[a])for(let c of An)t[c][a]*=e.host[a]/i.host[a];if(!(i.device[a]>r[a]))continue;let l=r[a]/i.device[a];for(let c of Tn)t[c][a]*=l;l<1-ce&&(t.rough[a]=t.device[a],t.roughRuns[a]=t.runs[a])}}function Ln({bars:o,ends:t,rows:e},s,n,i,r){let a=e.at(s+1);if(o.merged[n]||a?.band!==e[s].band||a.band.kind!=="events")return;let l=r-i,c=S(o.start,r-.5,a.from,a.to);for(let h=S(t,i,a.from,a.to);h<c;h++){if(o.merged[h])return;o.start[h]<o.start[n]||(l-=Math.min(t[h],r)-Math.max(o.start[h],i))}return l}function Nn(o,t,e,s,n){let{bars:i,ends:r,sites:a,data:l}=o,c=Object.keys(l.tones).indexOf("collective"),h=b=>a.holds[i.site[b]]?2:+(i.tone[b]===c),f=[];if(t.band.process<0)return 0;for(let{band:b,from:w,to:k}of o.rows){if(b.process!==t.band.process)continue;let x=S(i.start,n-.5,w,k);for(let y=S(r,s,w,k);y<x;y++)if(o.kind(i.site[y])==="kernel"){if(i.merged[y]||f.length>2*En)return;f.push([Math.max(i.start[y],s),h(y),1]),f.push([Math.min(r[y],n),h(y),-1])}}let[d,u]=[h(e),[0,0,0]],[m,g]=[0,s];for(let[b,w,k]of f.sort((x,y)=>x[0]-y[0]))u.findIndex(x=>x>0)===d&&(m+=(b-g)/u[d]),u[w]+=k,g=b;return m}function Pn(o,t,e){let s=0;for(let n=0;n<o.start.length;n++)s+=Math.max(Math.min(o.end[n],e)-Math.max(o.start[n],t),0);return s}async function mt(o){let t=new Blob([o]).stream(),e=new Response(t.pipeThrough(new DecompressionStream("deflate"))),s=new Uint8Array(await e.arrayBuffer()),n=4+new DataView(s.buffer).getUint32(0,!0),i=s.subarray(n);return JSON.parse(new TextDecoder().decode(s.subarray(4,n)),(r,a)=>a?.$?a.$==="float"?_n(i,a):In(i,a):a)}function ss(o){let t=atob(o),e=new Uint8Array(t.length);for(let s=0;s<t.length;s++)e[s]=t.charCodeAt(s);return e}function _n(o,{at:t,length:e}){let s=new Uint8Array(8*e);for(let n=0;n<8;n++)for(let i=0;i<e;i++)s[8*i+n]=o[t+n*e+i];return new Float64Array(s.buffer)}function In(o,{$:t,at:e,length:s,width:n,base:i}){if(t==="plain"&&i===0&&n<2)return n?o.slice(e,e+s):new Uint8Array(s);let a=t==="plain"&&n<4&&Math.abs(i)<2**30?new Int32Array(s):new Float64Array(s);t==="plain"&&a.fill(i);for(let l=0;l<n;l++){let c=256**l,h=e+l*s;for(let f=0;f<s;f++)a[f]+=o[h+f]*c}if(t==="steps")for(let l=0,c=i;l<s;l++){let h=o[e+l]&1&&n;a[l]=c+=h?-(a[l]+1)/2:a[l]/2}return a}var gt=class{selection={};detail="";listeners=new Set;#t;#e;#s=[];constructor(t,e){this.original=t,this.profile=new nt(t),this.kernel=e}get range(){let{start_ns:t,end_ns:e}=this.selection;if(!(t===void 0&&e===void 0))return[t??0,e??Math.max(this.profile.data.timeline.end,(t??0)+1)]}get hasLine(){return this.selection.file!==void 0||this.selection.line!==void 0}get totals(){let{range:t,profile:e}=this;return this.#t??=t?ts(e,...t):_e(e)}get matches(){let{profile:t,selection:e}=this;if(!(!this.hasLine&&e.name===void 0)){if(!this.#e){let s=t.data.trees.unfolded,n=t.data.places.map(r=>this.isPicked(r)),i=new Uint8Array(s.parent.length);s.parent.forEach((r,a)=>{i[a]=+(n[s.steps.place[s.step[a]]]||i[r]>0)}),this.#e=Uint8Array.from(s.ofSite,(r,a)=>{let l=[void 0,t.text("name",a),t.text("op",a)];return+((!this.hasLine||i[r]>0)&&l.includes(e.name))})}return this.#e}}isPicked(t){let{file:e,line:s}=this.selection;return!t||!this.hasLine||s!==void 0&&s!==t.line?!1:e===void 0||e===t.file||e===t.file.split(/[\\/]/).at(-1)}sum(t,e=!0){return new _t(this.profile,this.totals,t,e)}pick({place:t,name:e},s){this.select({...this.selection,file:t?.file,line:t?.line,name:e},s)}toggle({place:t,name:e},s){let n=this.selection,i=n.file===t?.file&&n.line===t?.line&&n.name===e;this.pick(i?{}:{place:t,name:e},s)}selectRange(t,e){let[s,n]=t?.map(Math.round)??[],i=n>s?[s,n]:[];this.select({...this.selection,start_ns:i[0],end_ns:i[1]},e)}select(t,e){let s=this.selection,n=s.start_ns!==t.start_ns||s.end_ns!==t.end_ns,i=s.file!==t.file||s.line!==t.line||s.name!==t.name;if(!n&&!i)return;let r=Object.entries(t).filter(([,a])=>a!==void 0);this.selection=Object.fromEntries(r),e!==this.kernel&&this.kernel?.publish(this.selection),this.#n({range:n,pick:i,origin:e}),n&&this.range&&this.askForDetail()}include(t){this.#s=t,this.profile=new nt(te(this.original,t)),this.#n({data:!0})}linkChanged(){this.profile.data.leftOut.length&&this.#n({})}async askForDetail(){if(!(this.detail||!this.profile.data.leftOut.length||!this.kernel?.isLinked)){this.detail="waiting",this.#n({});try{this.original=await mt(await this.kernel.fetchAll()),this.profile=new nt(te(this.original,this.#s)),this.detail="done"}catch(t){console.warn("nbprof could not fetch the whole profile.",t),this.detail="failed"}this.#n({data:this.detail==="done"})}}#n(t){(t.data||t.range)&&(this.#t=void 0),(t.data||t.pick)&&(this.#e=void 0);for(let e of this.listeners)e(t)}};function Cn(o){let t=`[data-nbprof="${o}"]`,e=document.currentScript?.closest(t);for(let s of e?[e]:document.querySelectorAll(t))"nbprofStarted"in s||Bn(s)}async function Bn(o){Object.assign(o,{nbprofStarted:!0});let[t,e]=o.children,{view:s="",link:n=""}=o.dataset,i=p("div");try{let r=new ht(()=>globalThis.nbprofLinks?.get(n)),a=new gt(await mt(ss(e.textContent??"")),r);o.append(i),le(i,a,s),t.hidden=!0;for(let l of["nbprof-link","pointerenter","focusin"])o.addEventListener(l,()=>a.linkChanged())}catch(r){i.remove(),o.append(ns(r))}}var Fn={async render({model:o,el:t}){let e=t.appendChild(p("div"));t.classList.add("nbprof-widget");try{let s=new ht(()=>o),n=new gt(await mt(Gt(o.get("_data"))),s),i=()=>n.select(o.get("selection"),s);return le(e,n,o.get("_shows")),i(),o.on("change:selection",i),()=>o.off("change:selection",i)}catch(s){e.replaceWith(ns(s))}}};function ns(o){return console.error(o),p("div",{role:"alert"},`nbprof could not draw its interactive report: ${o}`)}return hs(zn);})();
