// Runs first in each of the audit's pages. It notes what scripts do, and tells when they are done.
( () => {
	// Longer timers hide a message or poll, and a chain of more than this many is a loop.
	const LONGEST_WAIT = 700;
	const LONGEST_CHAIN = 3;
	const MOST_ROUNDS = 8;
	const MOST_FRAMES = 60;
	const { fetch, setTimeout, clearTimeout, requestAnimationFrame } = window;
	const awaited = new Set();
	const timers = new Map();
	const fresh = () => ( { exchanges: [], effects: 0, leavesPage: false, letThrough: null, markerStack: null } );
	let seen = fresh();
	let chain = 0;
	Error.stackTraceLimit = 60;

	function awaiting() {
		let end;
		const promise = new Promise( ( resolve ) => ( end = resolve ) ).then( () => awaited.delete( promise ) );
		awaited.add( promise );
		return end;
	}

	function before( owner, name, note ) {
		const original = owner?.[ name ];
		if ( original ) {
			owner[ name ] = function ( ...given ) {
				note.apply( this, given );
				return original.apply( this, given );
			};
		}
	}

	// Unlike the constructor of URL, it throws nothing that the plugin would be blamed for.
	const absolute = ( href ) => Object.assign( document.createElement( 'a' ), { href } ).href;

	function bodyOf( body ) {
		const isForm = body instanceof FormData || body instanceof URLSearchParams;
		const entries = isForm ? [ ...body ] : [];
		return {
			text: typeof body === 'string' ? body : '',
			fields: entries.map( ( [ name, value ] ) => [ name, value.name ?? value ] ),
			files: entries.filter( ( [ , value ] ) => value.size ).map( ( [ name ] ) => name ).concat( body && ! isForm && typeof body !== 'string' ? [ '' ] : [] ),
		};
	}

	function sending( method, url, headers, body ) {
		const exchange = { method: String( method ).toUpperCase(), url: absolute( url ), headers, ...bodyOf( body ), stack: new Error().stack };
		const end = awaiting();
		return ( status, header, reply ) => {
			const answer = { status, type: header( 'content-type' ) ?? '', id: header( 'x-plugincompass-request' ) ?? '', reply: reply.slice( 0, 1e6 ) };
			seen.exchanges.push( { ...exchange, ...answer } );
			end();
		};
	}

	window.fetch = ( ...given ) => {
		const [ target, options ] = given;
		const answer = fetch( ...given );
		const listed = options?.headers ?? target?.headers ?? {};
		const pairs = listed[ Symbol.iterator ] ? [ ...listed ] : Object.entries( listed );
		const headers = Object.fromEntries( pairs.map( ( [ name, value ] ) => [ String( name ).toLowerCase(), String( value ) ] ) );
		const done = sending( options?.method ?? target?.method ?? 'GET', target?.url ?? String( target ), headers, options?.body ?? target?.body );
		answer
			.then( async ( reply ) => done( reply.status, ( name ) => reply.headers.get( name ), await reply.clone().text() ) )
			.catch( () => done( 0, () => '', '' ) );
		return answer;
	};
	const opened = new WeakMap();
	before( XMLHttpRequest.prototype, 'open', function ( method, url ) {
		opened.set( this, [ method, String( url ), {} ] );
	} );
	before( XMLHttpRequest.prototype, 'setRequestHeader', function ( name, value ) {
		Object.assign( opened.get( this )?.[ 2 ] ?? {}, { [ name.toLowerCase() ]: String( value ) } );
	} );
	before( XMLHttpRequest.prototype, 'send', function ( body ) {
		if ( this.readyState === XMLHttpRequest.OPENED ) {
			const done = sending( ...opened.get( this ), body );
			const text = () => ( typeof this.response === 'string' ? this.response : JSON.stringify( this.response ) );
			// A browser complains when a header of another site's is asked for.
			const header = ( name ) => ( this.responseURL.startsWith( location.origin ) ? this.getResponseHeader( name ) : '' );
			this.addEventListener( 'loadend', () => done( this.status, header, text() ), { once: true } );
		}
	} );

	window.setTimeout = ( work, delay, ...given ) => {
		if ( typeof work !== 'function' ) {
			return setTimeout( work, delay );
		}
		const link = chain + 1;
		const end = ! ( delay > LONGEST_WAIT ) && link <= LONGEST_CHAIN ? awaiting() : () => {};
		seen.effects += Number( delay > LONGEST_WAIT && link === 1 );
		const id = setTimeout( () => {
			chain = link;
			try {
				work.apply( window, given );
			} finally {
				chain = 0;
				timers.delete( id );
				end();
			}
		}, delay );
		timers.set( id, end );
		return id;
	};
	window.clearTimeout = window.clearInterval = ( id ) => {
		timers.get( Number( id ) )?.();
		clearTimeout( id );
	};

	const noteEffect = () => seen.effects++;
	// A dialog closes by itself when its form is sent.
	const isClosing = ( { target, attributeName } ) => attributeName === 'open' && target.matches( 'dialog:not([open])' );
	new MutationObserver( ( changes ) => changes.every( isClosing ) || noteEffect() ).observe( document, { subtree: true, childList: true, attributes: true, characterData: true } );
	const outlets = [
		[ window, 'alert confirm prompt open print scrollTo postMessage' ],
		[ Element.prototype, 'scrollIntoView animate' ],
		[ HTMLElement.prototype, 'focus click' ],
		[ HTMLMediaElement.prototype, 'play' ],
		[ HTMLFormElement.prototype, 'reportValidity reset' ],
		[ HTMLInputElement.prototype, 'reportValidity' ],
		[ Storage.prototype, 'setItem removeItem' ],
		[ Navigator.prototype, 'sendBeacon share' ],
		[ window.Clipboard?.prototype, 'writeText write' ],
		[ Document.prototype, 'execCommand' ],
		[ WebSocket.prototype, 'send' ],
	];
	outlets.forEach( ( [ owner, names ] ) => names.split( ' ' ).forEach( ( name ) => before( owner, name, noteEffect ) ) );
	addEventListener( 'invalid', noteEffect, true );
	window.navigation?.addEventListener( 'navigate', ( event ) => {
		noteEffect();
		seen.leavesPage ||= ! event.destination.sameDocument && event.downloadRequest === null;
	} );

	function letThrough( form, button ) {
		const given = ( name ) => button?.getAttribute( `form${ name }` ) ?? form.getAttribute( name ) ?? '';
		const method = given( 'method' ).toUpperCase() || 'GET';
		const url = absolute( given( 'action' ) || location.href );
		seen.letThrough = method === 'DIALOG' ? null : { method, url, headers: {}, ...bodyOf( new FormData( form, button ) ) };
	}
	addEventListener( 'submit', ( event ) => event.defaultPrevented || letThrough( event.target, event.submitter ) );
	before( HTMLFormElement.prototype, 'submit', function () {
		letThrough( this );
	} );

	// rules/markers.py makes the words that start with these letters.
	const noteMarker = ( ...given ) => {
		if ( given.some( ( text ) => typeof text === 'string' && /<zqa|['"] zqa\w+=['"]/.test( text ) ) ) {
			seen.markerStack ??= new Error().stack;
		}
	};
	before( Element.prototype, 'insertAdjacentHTML', noteMarker );
	for ( const name of [ 'innerHTML', 'outerHTML' ] ) {
		const property = Object.getOwnPropertyDescriptor( Element.prototype, name );
		before( property, 'set', noteMarker );
		Object.defineProperty( Element.prototype, name, property );
	}

	// A script may animate frame by frame. On a page that never stops, there is no use in waiting.
	let endlessRuns = 0;
	async function stillFrame() {
		for ( let frame = 0; frame < MOST_FRAMES; frame++ ) {
			asksForFrame = false;
			await new Promise( ( done ) => requestAnimationFrame( () => setTimeout( done ) ) );
			if ( ! asksForFrame || endlessRuns > 1 ) {
				return;
			}
		}
		endlessRuns++;
	}
	let asksForFrame = false;
	before( window, 'requestAnimationFrame', () => ( asksForFrame = true ) );

	window[ Symbol.for( 'plugincompass' ) ] = {
		forget: () => Object.assign( seen, { effects: 0 } ),
		// All that has happened since the last call, once the scripts have come to rest.
		async take() {
			for ( let round = 0; round < MOST_ROUNDS; round++ ) {
				await stillFrame();
				const moving = document.getAnimations().filter( ( one ) => one.playState === 'running' && one.effect?.getComputedTiming().endTime <= LONGEST_WAIT );
				if ( ! awaited.size && ! moving.length ) {
					break;
				}
				await Promise.allSettled( [ ...awaited, ...moving.map( ( one ) => one.finished ) ] );
			}
			const taken = seen;
			seen = fresh();
			return taken;
		},
	};
} )();
